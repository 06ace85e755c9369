// Package story plays a week of work on a made-up project. The demo tells its
// first two days, and a test checks docs/week.md against all of them.
package story

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// A Story is told to a listener as it is played.
type Story struct {
	// Shown has each command with its output, and each text that an agent was told.
	Shown []string

	world    *scratch.World
	listener io.Writer
}

// New commits the project that the week begins with.
func New(w *scratch.World, listener io.Writer) *Story {
	w.Write("go.mod", "module billing\n")
	w.Write("report/rows.go", "package report\n\nfunc Rows() {}\n")
	w.Write("api/report.go", "package api\n\nimport \"billing/report\"\n\nvar handler = report.Rows\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Add reports")
	return &Story{world: w, listener: listener}
}

func (s *Story) tell(who, what string) {
	_, err := fmt.Fprintf(s.listener, "%-7s %s\n", who, what)
	s.world.Check(err)
}

func (s *Story) show(text string) {
	text = strings.TrimSpace(text)
	s.Shown = append(s.Shown, text)
	_, err := fmt.Fprintf(s.listener, "\n%s\n\n", text)
	s.world.Check(err)
}

// run shows a person's command and what it prints.
func (s *Story) run(w *scratch.World, args ...string) {
	printed, err := w.Command("git-know", args...).CombinedOutput()
	if err != nil {
		w.Check(fmt.Errorf("git know %v: %w\n%s", args, err, printed))
	}
	typed := "$ git know"
	for _, arg := range args {
		if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
		}
		typed += " " + arg
	}
	s.show(typed + "\n" + strings.ReplaceAll(string(printed), w.Root, "~"))
}

// A session is an agent's, with its steps told.
type session struct {
	scratch.Session
	story *Story
}

func (s *Story) session(w *scratch.World, id string) session { return session{w.Session(id), s} }

func (s session) ask(request string) {
	s.story.tell("user", request)
	s.Prompt(request)
}

func (s session) answer(text string) {
	s.story.tell("agent", text)
	s.Hook(scratch.Event{Name: "Stop", LastMessage: text})
}

func (s session) addLine(name, line string) {
	s.story.tell("agent", "edits "+name)
	before, err := os.ReadFile(s.Path(name))
	s.Check(err)
	s.Write(name, string(before)+line+"\n")
	s.Hook(scratch.Event{Name: "PostToolUse", Tool: "Edit", Input: scratch.Object("file_path", s.Path(name), "new_string", line)})
}

func (s session) succeed(command, output string) {
	s.story.tell("agent", "runs `"+command+"`")
	s.Hook(scratch.Event{Name: "PostToolUse", Tool: "Bash", Input: scratch.Object("command", command), Response: scratch.Object("stdout", output)})
}

// fail returns what the agent is told about the failure.
func (s session) fail(command, output string) string {
	s.story.tell("agent", "runs `"+command+"`, which fails")
	return s.Hook(scratch.Event{Name: "PostToolUseFailure", Tool: "Bash", Input: scratch.Object("command", command), Error: "Exit code 1\n" + output})
}

func (s session) end() {
	s.Hook(scratch.Event{Name: "SessionEnd"})
	s.Settle()
}
