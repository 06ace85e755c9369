package hooks

// A session that is started in a folder of repositories joins each when it first touches it, and is briefed on it then.
// A call goes to the repository that it is about, and every other event to all that the session has joined.

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

const (
	folderNote = "git know keeps a memory (decisions, dead ends, earlier sessions) for each of these repositories here: %s. " +
		"You are briefed on one when you first read, edit or run something in it. Run `git know` inside the one that it is about, " +
		"to record (`git know decide \"WHAT\" -r \"WHY\"`) or to look back (`git know search WORDS`)."
	memberLabel = "git know, on the repository %s (its paths start there):\n"
	// More briefings than this in one reply would each be too short to use.
	briefingsAtOnce = 3
)

// A folder is one event of such a session.
type folder struct {
	agent.Event
	client agent.Client
	dir    string
	main   session.Agent

	members []layout.Member // nil for a call, which needs no search
	due     []layout.Member // those that get the event
}

// runInFolder is Run for an event that has no one repository.
func runInFolder(client agent.Client, e agent.Event, stdout io.Writer, began time.Time) {
	f, _ := guard(inputDeadline, func(ctx context.Context) (*folder, error) { return survey(ctx, client, e), nil })
	if f == nil {
		return
	}
	f.holdPrompt()
	note := f.note()
	visits := f.visits(note)
	var running sync.WaitGroup
	for _, v := range visits {
		running.Go(v.run)
	}
	running.Wait()

	reply := combine(note, visits)
	var err error
	if reply != (agent.Reply{}) {
		_, err = stdout.Write(client.Encode(e, reply))
	}
	for _, v := range visits {
		v.hook.check("replying", err)
		v.hook.finish(began, v.reply) // no repository logs what another holds
	}
}

// survey finds the repositories that an event is for.
func survey(ctx context.Context, client agent.Client, e agent.Event) *folder {
	f := &folder{Event: e, client: client, dir: folderOf(e), main: session.NewAgent(sessionOf(e), "")}
	switch {
	case f.Call.Tool == agent.Shell:
		f.due = f.holdersOf(ctx, session.ShellPlaces(f.Call.Command))
		f.due = f.due[:min(len(f.due), 1)] // or each would take the command's failure for its own
	case f.namesFiles():
		f.due = f.holdersOf(ctx, f.Call.Paths)
	default:
		f.members = slices.DeleteFunc(layout.Members(ctx, f.dir), func(member layout.Member) bool { return !isServed(client, member.Repo) })
		f.due = f.holdersOf(ctx, []string{"."})
		for _, member := range f.members {
			if f.hasJoined(member) && !layout.Has(f.due, member) {
				f.due = append(f.due, member)
			}
		}
	}
	return f
}

func (f *folder) namesFiles() bool { return f.Call.Tool == agent.Read || f.Call.Changes() }

// holdersOf returns the members that hold some paths, which need not exist.
func (f *folder) holdersOf(ctx context.Context, paths []string) (holders []layout.Member) {
	var asked []string
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(f.workingDir(), path)
		}
		dir := nearestDirectory(path)
		if slices.Contains(asked, dir) {
			continue
		}
		asked = append(asked, dir)
		if repo := workTreeAt(ctx, dir); repo != nil && isServed(f.client, repo) {
			if member, ok := layout.MemberOf(ctx, f.dir, repo); ok && !layout.Has(holders, member) {
				holders = append(holders, member)
			}
		}
	}
	return holders
}

func (f *folder) workingDir() string {
	if f.Call.Dir != "" {
		return f.Call.Dir
	}
	return f.Dir
}

func nearestDirectory(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
	}
	return path
}

// hasJoined asks for the work tree too, since those of one repository share their journals.
func (f *folder) hasJoined(member layout.Member) bool {
	state, known := f.main.State(member.Repo)
	return known && member.IsRoot(state.Tree)
}

// holdPrompt leaves the latest request with the members that the session has not joined, since it may be about to.
func (f *folder) holdPrompt() {
	for _, member := range f.members {
		switch {
		case f.Kind == agent.Prompt && f.Text != "" && !layout.Has(f.due, member):
			faillog.Write(member.Repo, f.Name, f.main.HoldPrompt(member.Repo, f.Text))
		case f.Kind == agent.End, f.Kind == agent.Start && f.Source == agent.Fresh: // the latter, for a session that was killed
			faillog.Write(member.Repo, f.Name, session.DropHeldPrompt(member.Repo))
		}
	}
}

// note tells an agent that has a new window where there is something to know.
func (f *folder) note() string {
	if f.Kind != agent.Start || f.Source == agent.Resumed || len(f.members) == 0 {
		return ""
	}
	return fmt.Sprintf(folderNote, plain.Clip(plain.Line(layout.Names(f.members)), 500))
}

// visits shares the room that the note leaves among the members that are due.
func (f *folder) visits(note string) (visits []*visit) {
	sharers := len(f.due)
	if f.Kind == agent.Start && !f.Unannounced {
		sharers = min(sharers, briefingsAtOnce)
	}
	var firstToSay sync.Map // by the text, which may be the usage rule or one of the user's own ways
	for i, member := range f.due {
		v := &visit{hook: newHook(f.client, f.Event, member.Repo), postponed: i >= sharers}
		if f.Kind != agent.MayCompact { // whose reply is one question, the same from all
			v.label = fmt.Sprintf(memberLabel, plain.Line(member.Name))
		}
		v.room = f.client.Room(f.Event)
		v.room.FitsAlone = nil
		v.room.HasAlready = func(text string) bool {
			first, _ := firstToSay.LoadOrStore(text, v)
			return first != v
		}
		if v.room.Size > 0 && v.label != "" {
			v.room.Size = (v.room.Size-v.room.Cost(note))/sharers - v.room.Cost(v.label+"\n\n")
		}
		v.hook.Project = member.Root()
		v.hook.narrow = func(findings []session.Finding) []session.Finding { return f.findingsOn(member, findings) }
		visits = append(visits, v)
	}
	return visits
}

// findingsOn returns those of the summariser's findings that are about a member, with its own paths.
// One that names no file can be placed only if the session has joined no other.
func (f *folder) findingsOn(member layout.Member, findings []session.Finding) (kept []session.Finding) {
	for _, finding := range findings {
		var own []string
		for _, path := range finding.Paths {
			if inside, ok := strings.CutPrefix(strings.TrimPrefix(filepath.ToSlash(path), "./"), member.Name+"/"); ok {
				own = append(own, inside)
			} else if inside, ok := member.Rel(path); ok && filepath.IsAbs(path) {
				own = append(own, inside)
			} else if _, err := os.Lstat(member.Abs(path)); err == nil || len(f.due) == 1 {
				own = append(own, path)
			}
		}
		if len(own) > 0 || len(f.due) == 1 {
			finding.Paths = own
			kept = append(kept, finding)
		}
	}
	return kept
}

// combine puts the note and each member's part in one reply.
func combine(note string, visits []*visit) (reply agent.Reply) {
	var texts []string
	if note != "" {
		texts = append(texts, note+"\n")
	}
	for _, v := range visits {
		if v.reply.Text != "" {
			texts = append(texts, v.label+v.reply.Text)
		}
		reply.Refuse = reply.Refuse || v.reply.Refuse
		reply.Allow = reply.Allow || v.reply.Allow
	}
	reply.Text = strings.Join(texts, "\n")
	return reply
}
