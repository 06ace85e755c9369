package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/settings"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/trace"
	"github.com/git-know/git-know/internal/ways"
)

// afterTool keeps what a call did, and gives what bears on it.
func afterTool(ctx context.Context, h *hook) {
	if h.Call.Outcome == agent.Interrupted {
		return
	}
	recording, cancel := context.WithTimeout(ctx, background.Stretched(perCall)) // the rest of the time is for postchecks
	defer cancel()
	events := session.Called(recording, h.repo, h.Call)
	steps := session.StepsOf(h.repo, h.Call, events)
	if strings.Contains(h.Call.Command, "git ") {
		h.placeAfterGit(recording, &steps[0])
	}

	h.lock(recording)
	h.record(events...)
	h.recordSteps(steps...)
	switch {
	case h.Call.Outcome == agent.Failed:
	case h.Call.Tool == agent.Shell:
		h.followCommand(recording, events[0].Ran)
		if commit := steps[0].Ran.Commit; commit != "" {
			h.remindToRecord(recording, commit)
		}
		for _, file := range session.ShellFiles(h.repo, h.Call) {
			h.giveFileRecords(recording, file)
		}
	case h.Call.Tool == agent.Read, h.Call.Changes():
		for _, file := range session.FilesOf(h.repo, h.Call) {
			h.giveFileRecords(recording, file)
		}
	}
	h.save()

	if h.who.Sub != "" && h.Call.Changes() {
		h.creditSession(recording, events)
	}
	if h.Call.Tool == agent.Shell {
		h.giveEarlierFix(recording, *steps[0].Ran)
	}
	// Taken in any later, the agent's edit would pass for the user's.
	if h.changedContextFile(events) && h.open(recording) {
		h.check("reading .context.yaml", h.memory.SyncViewAs(recording, gitstore.Agent))
	}
	if !h.Mute && (h.hasPostponedWays() || !h.delivery.NoneAfter) {
		h.giveWaysAfterCall(ctx)
	}
}

// placeAfterGit notes the branch that a command may have switched to, and a commit that it made quietly.
func (h *hook) placeAfterGit(ctx context.Context, step *session.Step) {
	at := h.position(ctx)
	step.Branch = at.Branch
	if step.Ran.Commit == "" && h.Call.Outcome == agent.Succeeded && session.Commits(h.Call.Command) {
		step.Ran.Commit = at.Head
	}
}

var gitPush = plain.Pattern(`\bgit(?: +-[Cc] +\S+)* +push\b`)

// followCommand acts on the commands that open a pull request, commit or push.
func (h *hook) followCommand(ctx context.Context, command *session.Command) {
	if pull := command.Opened; pull != nil {
		h.check("noting the pull request", trace.NotePull(h.repo, pull.Branch, pull.Number))
	}
	// A subagent's work tree, and its reflog, may be gone before anything else looks there.
	if h.repo.Linked() && strings.Contains(h.Call.Command, "git commit") {
		h.wantsWorker.Store(true)
	}
	if strings.Contains(h.Call.Command, "worktree add") { // the new one may need hooks of its own
		h.wantsWorker.Store(true)
	}
	// The first test spares most commands the compiling of the pattern.
	if strings.Contains(h.Call.Command, "push") && gitPush().MatchString(h.Call.Command) {
		h.remindOfPush(ctx)
	}
}

const pushReminder = "git know: `git push` sends no records, and the team lacks %s from here. " +
	"Remind the user that `git know push` publishes them (--dry-run lists them); that is the user's to run."

func (h *hook) remindOfPush(ctx context.Context) {
	if !h.open(ctx) || h.pushesByItself() {
		return
	}
	plan, err := team.Unpushed(ctx, h.memory)
	if errors.Is(err, gitstore.ErrNoRemote) {
		return
	}
	h.check("counting the unpushed records", err)
	key := fmt.Sprint("unpushed ", plan.Statements())
	if plan.Statements() > 0 && !h.delivery.Has(key) {
		h.delivery.Add(fmt.Sprintf(pushReminder, plain.Count(plan.Statements(), "record")), key)
	}
}

func (h *hook) pushesByItself() bool {
	config, _ := h.memory.Config() // whoever else needs it reports the error
	return settings.AutoPush.On(config)
}

// changedContextFile tells a command that wrote .context.yaml from one that read the user's earlier edit.
func (h *hook) changedContextFile(events []session.Event) bool {
	if strings.Contains(h.Call.Command, contextfile.Name) {
		const coarseClock = 2 * time.Second
		info, err := os.Stat(h.repo.Abs(contextfile.Name))
		return err == nil && info.ModTime().After(h.Call.Time.Add(-h.Call.Took-coarseClock))
	}
	return slices.ContainsFunc(events, func(e session.Event) bool { return e.Edit != nil && e.Edit.Path == contextfile.Name })
}

func (h *hook) hasPostponedWays() bool { return len(h.delivery.Postponed) > 0 }

// giveWaysAfterCall takes the lock a second time, because postchecks are the user's scripts and must not run under it.
func (h *hook) giveWaysAfterCall(ctx context.Context) {
	call := ways.Call{Event: agent.PostToolUse, Tool: h.Call.Name}
	if h.Call.Outcome == agent.Failed {
		call.Event = agent.PostToolUseFailure
	}
	catalog := h.loadWays(ctx)
	h.consult(catalog)
	matches := catalog.ForCall(h.guide.Reader(), call)
	if h.Call.Tool == agent.Shell || h.Call.Tool == agent.Delegate || h.Call.Changes() {
		matches = append(matches, catalog.ForPostchecks(ctx, h.guide.Reader(), h.guide.Due, h.guide.Environment, h.Payload)...)
	}
	if len(matches) == 0 && catalog.ActsAfterCalls() && !h.hasPostponedWays() {
		return // the ledger would not change
	}

	h.lock(ctx)
	h.consult(catalog)
	if h.hasPostponedWays() {
		h.check("giving ways", h.guide.GivePostponed(catalog.ForCall(h.guide.Reader(), h.callForWays())))
	}
	h.check("giving ways", h.guide.Give(matches))
	h.save()
}
