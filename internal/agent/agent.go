// Package agent says what any coding agent's client does, in words that belong
// to none of them. Each client is a package below this one, which translates,
// and package clients has the table of them.
package agent

// A Client is one program that runs agents, such as Claude Code.
type Client struct {
	Name  string // as in commands and records
	Title string // as its maker writes it

	// Decode reads the input of a hook. The event's Kind is "" if it is of no use to us.
	Decode func(payload []byte, getenv Getenv) (Event, error)
	// Room says how much the reply to an event can carry.
	Room func(Event) Room
	// Encode returns what the hook prints for a reply.
	Encode func(Event, Reply) []byte

	// Shell reports whether a command runs in the shell of one of this client's
	// agents, and names the session if the client does.
	Shell func(Getenv) (session string, ok bool)
	// ShellEnv returns the variables that make Shell say so.
	ShellEnv func(session string) []string

	// Resume returns the shell command that takes a session up again.
	Resume func(session string) string
	// ResumeDir returns where that command finds the session, if it still does. It looks in the likely directory first.
	ResumeDir func(session, likely string) (dir string, found bool)

	Transcripts Transcripts
	Setup       Setup
}

// Getenv is os.Getenv, or a test's stand-in.
type Getenv func(name string) string

// A Reply is what a hook tells the model.
type Reply struct {
	Text string
	// Refuse turns the tool call back, with Text as the reason.
	Refuse bool
}

// Room is how much text a reply can carry, in the client's own units.
type Room struct {
	Size int
	Cost func(text string) int
	// FitsAlone, if it is not nil, admits a text that costs more than Size but can be sent if it is the only one.
	FitsAlone func(text string) bool
}
