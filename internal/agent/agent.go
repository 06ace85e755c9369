// Package agent says what any coding agent's client does, in words that belong
// to none of them. Each client is a package below this one, which translates,
// and package clients has the table of them.
package agent

// A Client is one program that runs agents, such as Claude Code.
type Client struct {
	Name  string // as in commands and records
	Title string // as its maker writes it

	// Decode reads the input of a hook. The event's Kind is "" if it is of no use to us.
	Decode func(Input) (Event, error)
	// Borrows, if it is not nil, reports whether this client has run a hook that was installed for Claude Code.
	Borrows func(Input) bool
	// AskAhead says that the summariser cannot be asked at a compaction, but reads what hooks have said before.
	AskAhead bool
	// Room says how much the reply to an event can carry.
	Room func(Event) Room
	// Encode returns what the hook prints for a reply.
	Encode func(Event, Reply) []byte

	// Shell reports whether a command runs in the shell of one of this client's
	// agents, and names the session if the client does.
	Shell func(Getenv) (session string, ok bool)
	// Sandbox says how the user lets the recording commands out of the client's sandbox, if it has one that guards .git.
	Sandbox string

	// Resume returns the shell command that takes a session up again.
	Resume func(session string) string
	// ResumeDir returns where that command finds the session, if it still does. It looks in the likely directory first.
	ResumeDir func(session, likely string) (dir string, found bool)

	// Loads lists the files of instructions that the client gives its agents itself, from a work tree's root.
	// A * stands for anything, slashes too. What was imported from them is not given again.
	Loads []string
	// MemoryDir, if the client's agents keep notes of their own, returns where those on a repository are.
	// It is given the root of the main work tree.
	MemoryDir func(root string) (string, error)

	Transcripts Transcripts
	Setup       Setup
}

// MaxString is the number of bytes past which a string in a payload may have been cut.
const MaxString = 128 << 10

// MemorySource is the name under which the files of MemoryDir are imported, wherever they are.
func (c Client) MemorySource() string { return "../" + c.Name + "/memory" }

// Loaded is Loads and the client's own memory.
func (c Client) Loaded() []string { return append([]string{c.MemorySource() + "/*"}, c.Loads...) }

// Input is all that a hook is given.
type Input struct {
	Payload []byte
	Event   string // from --event, for a client whose payloads do not name theirs
	Getenv  Getenv
}

// Getenv is os.Getenv, or a test's stand-in.
type Getenv func(name string) string

// A Reply is what a hook tells the model.
type Reply struct {
	Text string
	// Refuse turns the tool call back, with Text as the reason.
	Refuse bool
	// Allow answers a Permit.
	Allow bool
}

// Room is how much text a reply can carry, in the client's own units.
type Room struct {
	Size int
	Cost func(text string) int
	// FitsAlone, if it is not nil, admits a text that costs more than Size but can be sent if it is the only one.
	FitsAlone func(text string) bool
	// HasAlready, if it is not nil, reports whether another delivery that shares the reply says the same.
	HasAlready func(text string) bool
}
