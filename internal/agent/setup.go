package agent

// Setup connects a client to git know, and disconnects it.
type Setup struct{}
