package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// Sizes, in characters.
const (
	maxPiece   = 40000 // of conversation, in one call
	maxEntry   = 16000 // of an entry that no model has shortened
	maxRequest = 2000  // of one message in such an entry; its record has the rest
	maxReply   = 700
)

// noModel is the room of a flush that asks none.
const noModel = 0

// conversationShare is the part of a call's room that the conversation gets. The rest is for what is recorded.
func conversationShare(room int) int { return room / 4 * 3 }

// An event is one thing in a session. One of user, agent, finding and file is set.
type event struct {
	time    time.Time
	id      gitstore.ID // of the record that it came from
	step    time.Time   // its exact time, if it is a step of a turn
	user    string
	agent   string
	finding *gitstore.Record
	file    string
	passing bool // the agent said it on the way, and not as its answer
}

// line is how an entry shows the event when no model is asked.
func (e event) line() string {
	switch {
	case e.user != "":
		return recall.Quote(e.id, "User: "+oneLine(e.user, maxRequest))
	case e.agent != "" && !e.passing:
		return recall.Quote(e.id, "Agent: "+oneLine(e.agent, maxReply))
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
// Room is what a model takes in one call, or noModel.
func cut(whole piece, room int) []piece {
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
		if room != noModel {
			cost, limit = plain.Len(e.user)+plain.Len(e.agent), min(maxPiece, conversationShare(room))
		}
		if e.finding != nil {
			cost = plain.Len(describe(*e.finding))
		}
		cost += 20
		last := &pieces[len(pieces)-1]
		// A receipt marks its steps by their time, so those of one moment stay together.
		sameMoment := !e.step.IsZero() && e.step.Equal(last.receipt.Steps)
		if size > 0 && !sameMoment && (size+cost > limit || dayOf(e.time) != dayOf(last.time())) {
			pieces = append(pieces, fresh())
			last = &pieces[len(pieces)-1]
			size = 0
		}
		size += cost
		last.events = append(last.events, e)
		if e.step.IsZero() {
			last.receipt.Covers = append(last.receipt.Covers, e.id)
		} else {
			last.receipt.Steps = e.step
		}
	}
	last := &pieces[len(pieces)-1]
	last.files, last.open, last.failed = whole.files, whole.open, whole.failed
	last.receipt.Covers = append(last.receipt.Covers, whole.receipt.Covers...)
	return pieces
}

// A cursor is how much of a session has been flushed.
type cursor struct {
	covered map[gitstore.ID]bool
	steps   time.Time // of the last step of a turn
	through time.Time // of the last message that the first release imported, without storing it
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
		if r.Transcript > 0 { // the first release read the agent's words straight from there
			r.Steps = r.time
		}
		if r.Steps.After(c.steps) {
			c.steps = r.Steps
		}
		if r.Through.After(c.through) {
			c.through = r.Through
		}
	}
	return c, err
}

// unflushed returns what a session has done since its last flush, and whether
// a snapshot was taken in that time.
func (b *Base) unflushed(ctx context.Context, name string, room int) (pieces []piece, snapshotted bool, err error) {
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
	turnsErr := b.addTurns(ctx, &whole, done)
	if err := errors.Join(err, findingsErr, messagesErr, turnsErr); err != nil || len(whole.receipt.Covers) == 0 {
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
	if whole.imported { // its turns name the files, each on its own day
		whole.files = nil
		room = noModel
	}
	slices.SortStableFunc(whole.events, func(a, b event) int { return a.time.Compare(b.time) })
	for i, e := range whole.events {
		if e.time.Year() < 2000 || (e.time.After(whole.receipt.time) && !whole.imported) { // its line had no time, or a wrong one
			whole.events[i].time = whole.receipt.time
		}
	}
	pieces = cut(whole, room)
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
	records, err := b.m.Index.Find(ctx, index.Query{Session: agent, Kinds: kind(gitstore.Activity), Private: true})
	var now, before history.ActivityDetail
	var commands []session.Command
	for i, e := range records { // newest first
		var d history.ActivityDetail
		_ = json.Unmarshal(e.Detail, &d) // it then adds nothing
		if done.covered[e.ID] {
			before = d
			break
		}
		if i == 0 {
			now = d
		}
		if e.Time.After(p.receipt.time) {
			p.receipt.time = e.Time
			p.at = e.Position
			p.imported = e.Imported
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

// addTurns adds the agent's side of the conversation, and the files that it changed on the way.
func (b *Base) addTurns(ctx context.Context, p *piece, done cursor) error {
	ids, err := b.m.Index.FindIDs(ctx, index.Query{Session: p.session, Kinds: kind(gitstore.Turn), Private: true})
	if err != nil {
		return err
	}
	// A few are read at a time, the newest first, since a session can be of any length and most of it is usually done.
	slices.Reverse(ids)
	for some := range slices.Chunk(ids, 20) {
		records, err := b.m.Index.Find(ctx, index.Query{IDs: some})
		if err != nil {
			return err
		}
		for _, e := range records {
			p.addSteps(e, done.steps)
			if !e.Time.After(done.steps) {
				return nil
			}
		}
	}
	return nil
}

func (p *piece) addSteps(e index.Entry, after time.Time) {
	for _, s := range turn.Of(e.Record).Steps {
		if p.imported { // no model is shown it
			s.Said = strings.Clone(plain.Clip(s.Said, 2*maxReply))
		}
		switch {
		case !s.Time.After(after):
		case s.Said != "":
			p.events = append(p.events, event{time: s.Time, step: s.Time, id: e.ID, agent: s.Said})
		case s.Edit != nil:
			p.events = append(p.events, event{time: s.Time, step: s.Time, id: e.ID, file: s.Edit.Path})
		}
	}
}
