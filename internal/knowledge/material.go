package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/session"
)

// Sizes, in characters.
const (
	maxPiece   = 40000 // of conversation, in one call
	maxEntry   = 16000 // of an entry that no model has shortened
	maxRequest = 2000  // of one message in such an entry; its record has the rest
	maxReply   = 700
)

// An event is one thing in a session. One of user, agent, finding and file is set.
type event struct {
	time    time.Time
	id      gitstore.ID // of the record that it came from, if any
	end     int64       // in the transcript, if it came from there
	user    string
	agent   string
	finding *gitstore.Record
	file    string
	passing bool // the agent said it on the way, and not as its answer
}

// line is how an entry shows the event when no model is asked.
func (e event) line() string {
	switch {
	case e.user != "" && e.id != "":
		return recall.Quote(e.id, "User: "+oneLine(e.user, maxRequest))
	case e.user != "":
		return "User: " + oneLine(e.user, maxRequest)
	case e.agent != "" && !e.passing:
		return "Agent: " + oneLine(e.agent, maxReply)
	}
	return ""
}

// A piece is a stretch of a session that becomes one entry.
type piece struct {
	session string
	at      gitstore.Position
	events  []event
	// The last piece also has the state that the session was left in.
	files, open, failed []string

	receipt  receipt
	imported bool
}

func (p piece) time() time.Time {
	if len(p.events) == 0 {
		return p.receipt.time
	}
	return p.events[len(p.events)-1].time
}

// cut divides a session's events into pieces, each of one day and of bounded size. There is at least one.
func cut(whole piece, forModel bool) []piece {
	answered := false
	for i, e := range slices.Backward(whole.events) {
		if e.agent != "" {
			whole.events[i].passing, answered = answered, true
		}
		answered = answered && e.user == ""
	}
	fresh := func() piece {
		return piece{session: whole.session, at: whole.at, imported: whole.imported, receipt: receipt{op: opFlush, session: whole.session}}
	}
	pieces, size := []piece{fresh()}, 0
	for _, e := range whole.events {
		cost, limit := plain.Len(e.line()), maxEntry
		if forModel {
			cost, limit = plain.Len(e.user)+plain.Len(e.agent), maxPiece
		}
		if e.finding != nil {
			cost = plain.Len(describe(*e.finding))
		}
		cost += 20
		if last := pieces[len(pieces)-1]; size > 0 && (size+cost > limit || dayOf(e.time) != dayOf(last.time())) && (e.end == 0 || e.end != last.receipt.Transcript) {
			pieces, size = append(pieces, fresh()), 0
		}
		last := &pieces[len(pieces)-1]
		last.events, size = append(last.events, e), size+cost
		if last.receipt.Transcript = max(last.receipt.Transcript, e.end); e.id != "" {
			last.receipt.Covers = append(last.receipt.Covers, e.id)
		}
	}
	last := &pieces[len(pieces)-1]
	last.files, last.open, last.failed = whole.files, whole.open, whole.failed
	last.receipt.Covers = append(last.receipt.Covers, whole.receipt.Covers...)
	return pieces
}

// A cursor is how much of a session has been flushed.
type cursor struct {
	covered    map[gitstore.ID]bool
	transcript int64
	through    time.Time
}

func (b *Base) cursor(ctx context.Context, name string) (cursor, error) {
	receipts, err := b.receipts(ctx, index.Query{Session: name})
	c := cursor{covered: map[gitstore.ID]bool{}}
	for _, r := range receipts {
		if r.op != opFlush {
			continue
		}
		for _, id := range r.Covers {
			c.covered[id] = true
		}
		if c.transcript = max(c.transcript, r.Transcript); r.Through.After(c.through) {
			c.through = r.Through
		}
	}
	return c, err
}

// unflushed returns what a session has done since its last flush, and whether
// a snapshot was taken in that time.
func (b *Base) unflushed(ctx context.Context, name string, forModel bool) (pieces []piece, snapshotted bool, err error) {
	done, err := b.cursor(ctx, name)
	if err != nil {
		return nil, false, err
	}
	// Activity is read first. Messages are stored with it, so a session is never marked done while it has one unread.
	whole := piece{session: name}
	agents, err := b.m.Index.Sessions(ctx, name, gitstore.Activity)
	for _, agent := range agents {
		if session.ParseAgent(agent).Session == name {
			taken, activityErr := b.addActivity(ctx, &whole, agent, done)
			snapshotted, err = snapshotted || taken && agent == name, errors.Join(err, activityErr)
		}
	}
	findings, findingsErr := b.m.Index.Find(ctx, index.Query{Session: name, Kinds: memory.FindingKinds(), Anywhere: true})
	messages, messagesErr := b.m.Index.Find(ctx, index.Query{Session: name, Kinds: kind(gitstore.Message), Private: true})
	replies, repliesErr := b.replies(ctx, name, done.transcript)
	if err := errors.Join(err, findingsErr, messagesErr, repliesErr); err != nil || len(whole.receipt.Covers) == 0 {
		return nil, false, err
	}
	for _, e := range slices.Backward(append(findings, messages...)) {
		switch {
		case done.covered[e.ID]:
		case e.Kind != gitstore.Message && b.compilable(e):
			whole.events = append(whole.events, event{time: e.Time, id: e.ID, finding: &e.Record})
		case e.Kind == gitstore.Message && e.Time.After(done.through):
			whole.events = append(whole.events, event{time: e.Time, id: e.ID, user: wordsOf(e)})
		}
	}
	whole.events = append(whole.events, replies...)
	slices.SortStableFunc(whole.events, func(a, b event) int { return a.time.Compare(b.time) })
	for i, e := range whole.events {
		if e.time.Year() < 2000 || e.time.After(whole.receipt.time) { // its line had no time, or a wrong one
			whole.events[i].time = whole.receipt.time
		}
	}
	pieces = cut(whole, forModel)
	// A session is due while it has activity that is newer than its receipts, so only the last may be as new.
	for i := range pieces {
		pieces[i].receipt.time = whole.receipt.time.Add(time.Duration(i+1-len(pieces)) * time.Microsecond)
	}
	return pieces, snapshotted, nil
}

// compilable leaves out a teammate's findings, which are theirs to compile, and
// those made with --private, which must not reach a model or a shared article.
func (b *Base) compilable(finding index.Entry) bool {
	return !finding.Private && !finding.Inferred && b.m.Mine(finding.Record)
}

// wordsOf returns a message with what it was about.
func wordsOf(e index.Entry) string {
	var said session.Said
	_ = json.Unmarshal(e.Detail, &said) // it is then a plain prompt
	switch {
	case said.How == session.Approval:
		return "(approving this plan) " + e.Text
	case said.How == session.Feedback:
		return "(rejecting " + cmp.Or(said.About, "a call") + ") " + e.Text
	case said.About != "":
		return "(asked: " + strings.TrimSpace(said.About+" "+said.Option) + ") " + e.Text
	}
	return e.Text
}

// addActivity adds what one agent has done. Each activity record holds all of the work before it too.
func (b *Base) addActivity(ctx context.Context, p *piece, agent string, done cursor) (snapshotted bool, err error) {
	type detail struct {
		Snapshot gitstore.ID
		session.Activity
	}
	records, err := b.m.Index.Find(ctx, index.Query{Session: agent, Kinds: kind(gitstore.Activity), Private: true})
	var now, before detail
	var commands []session.Command
	for i, e := range records { // newest first
		var d detail
		_ = json.Unmarshal(e.Detail, &d) // it then adds nothing
		if done.covered[e.ID] {
			before = d
			break
		}
		if i == 0 {
			now = d
		}
		if e.Time.After(p.receipt.time) {
			p.receipt.time, p.at = e.Time, e.Position
		}
		p.receipt.Covers, snapshotted, commands = append(p.receipt.Covers, e.ID), snapshotted || d.Snapshot != "", append(d.Commands, commands...)
	}
	for _, file := range now.Files {
		if !slices.ContainsFunc(before.Files, func(old session.File) bool { return old.Path == file.Path && old.Time.Equal(file.Time) }) {
			p.files = append(p.files, file.Path)
		}
	}
	for _, command := range commands {
		if command.Failed && !slices.ContainsFunc(before.Commands, func(old session.Command) bool { return old.Time.Equal(command.Time) }) {
			p.failed = append(p.failed, plain.Line("`"+command.Line+"` failed: "+command.Output))
		}
	}
	if agent != p.session { // a subagent's own list ends with it
		return snapshotted, err
	}
	for _, todo := range now.Todos {
		if !todo.Done() {
			p.open = append(p.open, plain.Line(todo.Text))
		}
	}
	for _, failure := range now.Failing {
		if n := len(failure.Checks); n > 0 {
			p.open = append(p.open, plain.Line("Still failing: `"+failure.Checks[n-1].String()+"` "+failure.Detail))
		}
	}
	return snapshotted, err
}

// replies returns the agent's side of the conversation, which only the transcript has.
func (b *Base) replies(ctx context.Context, name string, offset int64) (events []event, err error) {
	state, _ := session.Agent{Session: name}.State(b.m.Repo)
	turns, err := session.Conversation(ctx, clients.Named(state.Client), state.Transcript.Path, offset)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable { // the records have the rest
		return nil, nil
	}
	for _, turn := range inOrder(turns) {
		if turn.Agent != "" {
			events = append(events, event{time: turn.Time, end: turn.End, agent: turn.Agent})
		}
	}
	return events, err
}

// inOrder makes the times agree with the order in the file, which is the order that a cursor follows.
func inOrder(turns []session.Turn) []session.Turn {
	for i := 1; i < len(turns); i++ {
		if turns[i].Time.Before(turns[i-1].Time) {
			turns[i].Time = turns[i-1].Time
		}
	}
	return turns
}
