package plain

// An Omission is a file that a command has left out though nothing is wrong with it, and why.
type Omission struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
}
