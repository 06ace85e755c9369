package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/index"
)

// An Update is a set of changes to the project. An empty field changes nothing.
type Update struct {
	Name       string
	Task       contextfile.Task // a description other than the current one starts a new task
	RemoveTask bool

	Goals, Stack, Rules, Pending, Done ListUpdate

	// byHand marks the difference between two versions of .context.yaml. Its task
	// is complete, and a removal that cannot be made is passed over.
	byHand bool
	// guessed marks a name that was taken from the directory. Any other takes its place.
	guessed bool
}

// A ListUpdate adds and removes items by their text.
type ListUpdate struct{ Add, Remove []string }

func (u Update) check() (err error) {
	for what, texts := range map[string][]string{
		"goal": u.Goals.Add, "stack entry": u.Stack.Add, "rule": u.Rules.Add, "pending item": u.Pending.Add, "finished item": u.Done.Add,
	} {
		for _, text := range texts {
			err = errors.Join(err, CheckText(what, text))
		}
	}
	for what, text := range map[string]string{"project name": u.Name, "task": u.Task.Description, "task id": u.Task.ID} {
		if text != "" {
			err = errors.Join(err, CheckText(what, text))
		}
	}
	return err
}

// store writes an update as records, in one commit.
func (m *Memory) store(ctx context.Context, u Update) error {
	if err := u.check(); err != nil {
		return err
	}
	return m.Write(ctx, func(d *Draft) error {
		p, err := m.storedProject(ctx)
		if err != nil {
			return err
		}
		e := editor{m, d, p, u}
		return errors.Join(e.name(), e.task(),
			e.list(gitstore.Goal, u.Goals), e.list(gitstore.Stack, u.Stack), e.list(gitstore.Rule, u.Rules), e.steps())
	})
}

// An editor turns an update into records.
type editor struct {
	*Memory
	draft   *Draft
	project Project
	update  Update
}

func (e editor) add(kind gitstore.Kind, text string, progress *Progress, replaces ...index.Entry) (err error) {
	r := gitstore.Record{Kind: kind, Text: strings.TrimSpace(text)}
	if progress != nil {
		if r.Detail, err = json.Marshal(progress); err != nil {
			return err
		}
	}
	_, err = e.draft.Add(r, false, replaces...)
	return err
}

func (e editor) name() error {
	if e.update.Name == "" || e.asStored(e.update.Name) == e.project.Name {
		return nil
	}
	_, err := e.draft.Add(gitstore.Record{Kind: gitstore.Project, Text: strings.TrimSpace(e.update.Name), Inferred: e.update.guessed}, false, e.project.live[gitstore.Project]...)
	return err
}

func (e editor) task() error {
	want, current := e.update.Task, e.project.Task
	mine := slices.DeleteFunc(slices.Clone(e.project.live[gitstore.Task]), func(t index.Entry) bool {
		// An agent's new task leaves the others alone: another agent may be working on them.
		return !e.Mine(t.Record) || e.Actor.Session != "" && ProgressOf(t.Record).Owner != e.Actor.Session
	})
	switch {
	case e.update.RemoveTask && len(mine) == 0 && e.overlay == nil && !e.update.byHand:
		return errors.New("there is no task of yours to remove here; `git know update --status skipped` sets one aside")
	case e.update.RemoveTask:
		return e.draft.Forget(mine...)
	case want == contextfile.Task{}:
		return nil
	case want.Description != "" && (current == nil || e.asStored(want.Description) != current.Text):
		return e.add(gitstore.Task, want.Description, e.progress(want.ID, cmp.Or(want.Status, contextfile.Active)), mine...)
	case current == nil:
		return errors.New("there is no task here yet; set one with `git know update --task TEXT`")
	}
	amended := current.Progress
	amended.Status = cmp.Or(want.Status, amended.Status)
	if want.ID != "" || e.update.byHand {
		amended.ID = want.ID
	}
	if amended == current.Progress {
		return nil
	}
	return e.add(gitstore.Task, current.Text, &amended, current.Entry)
}

func (e editor) progress(id, status string) *Progress {
	return &Progress{ID: id, Status: status, Owner: e.Actor.Session, Since: e.draft.clock.UTC()}
}

// matching returns the live records of a kind that have this text, in any case.
func (e editor) matching(kind gitstore.Kind, text string) []index.Entry {
	text = e.asStored(text)
	return slices.DeleteFunc(slices.Clone(e.project.live[kind]), func(entry index.Entry) bool {
		return entry.Text != text && (e.update.byHand || !strings.EqualFold(entry.Text, text))
	})
}

func (e editor) list(kind gitstore.Kind, u ListUpdate) error {
	removed, err := e.remove(kind, u.Remove)
	for _, text := range u.Add {
		// A person who repeats an agent's or a teammate's rule makes it their own.
		known := slices.ContainsFunc(e.matching(kind, text), func(twin index.Entry) bool {
			return !removed[twin.ID] && (kind != gitstore.Rule || e.Actor.Origin == gitstore.Agent || e.Attribution(twin) == "" && !twin.Fetched)
		})
		if !known {
			err = errors.Join(err, e.add(kind, text, nil))
		}
	}
	return err
}

func (e editor) remove(kind gitstore.Kind, texts []string) (removed map[gitstore.ID]bool, err error) {
	removed = map[gitstore.ID]bool{}
	for _, text := range texts {
		entries := e.matching(kind, text)
		protected := kind == gitstore.Rule && e.Actor.Origin == gitstore.Agent &&
			slices.ContainsFunc(entries, func(rule index.Entry) bool { return rule.Origin == gitstore.Person })
		switch {
		case len(entries) > 0 && !protected:
			err = errors.Join(err, e.draft.Forget(entries...))
			for _, entry := range entries {
				removed[entry.ID] = true
			}
		case e.update.byHand:
		case protected:
			err = errors.Join(err, errPersonsRule(text))
		default:
			err = errors.Join(err, fmt.Errorf("there is no %s %q; `git know show` lists them", kind, text))
		}
	}
	return removed, err
}

func errPersonsRule(text string) error {
	return fmt.Errorf("the rule %q is a person's, and only a person can remove it; ask the user", text)
}

func (e editor) steps() error {
	_, err := e.remove(gitstore.Step, slices.Concat(e.update.Pending.Remove, e.update.Done.Remove))
	set := func(texts []string, status string, shown []Item) {
		for _, text := range texts {
			if slices.ContainsFunc(shown, func(item Item) bool { return item.Text == e.asStored(text) }) {
				continue
			}
			progress, earlier := e.progress("", status), e.matching(gitstore.Step, text)
			if len(earlier) > 0 {
				first := ProgressOf(earlier[0].Record)
				progress.Owner, progress.Since = first.Owner, first.Since
			}
			err = errors.Join(err, e.add(gitstore.Step, text, progress, earlier...))
		}
	}
	set(contextfile.Missing(e.update.Done.Add, e.update.Pending.Add), contextfile.Active, e.project.Pending)
	set(e.update.Done.Add, contextfile.Completed, e.project.Done)
	return err
}
