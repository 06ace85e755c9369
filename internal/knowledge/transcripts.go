package knowledge

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// ImportTranscripts makes daily logs of this repository's past Claude Code
// sessions. It calls no model, and goes on from where the last import stopped.
func (b *Base) ImportTranscripts(ctx context.Context) (Imported, error) {
	result := Imported{Skipped: []string{}}
	trees, err := b.m.Repo.Worktrees(ctx)
	if err != nil {
		return result, err
	}
	var roots []string
	for _, tree := range trees {
		roots = append(roots, tree.Root())
	}
	paths, err := clients.Default().Transcripts.Find(roots)
	if err != nil {
		return result, err
	}
	err = b.exclusively(ctx, func() error {
		hooked, hookedErr := b.m.Index.LatestBySession(ctx, index.Query{Kinds: kind(gitstore.Activity), Private: true})
		flushed, err := b.m.Index.LatestBySession(ctx, index.Query{Kinds: kind(gitstore.Receipt), Keys: []string{opFlush}, Private: true, Ended: true})
		if err := errors.Join(hookedErr, err); err != nil {
			return err
		}
		// A fork repeats its parent's lines. Those belong to whichever was read first, now or before.
		isNew := func(path agent.Transcript) int {
			if name := sessionOf(path); hooked[name].IsZero() && flushed[name].IsZero() {
				return 1
			}
			return 0
		}
		slices.SortStableFunc(paths, func(a, b agent.Transcript) int { return isNew(a) - isNew(b) })
		importer := transcriptImporter{b: b, trees: trees, seen: map[string]bool{}, result: &result}
		for _, path := range paths {
			state, _ := session.Agent{Session: sessionOf(path)}.State(b.m.Repo)
			if err := importer.read(ctx, path, state.Worked || !hooked[sessionOf(path)].IsZero()); err != nil {
				return err
			}
		}
		return nil
	})
	return result, err
}

func sessionOf(t agent.Transcript) string { return session.NewAgent(t.Session, "").Session }

type transcriptImporter struct {
	b      *Base
	trees  []*gitstore.Repo
	seen   map[string]bool // the ids of lines
	result *Imported
}

// rel returns a path as the innermost work tree that holds it knows it.
func (t transcriptImporter) rel(path string) (shortest string, inside bool) {
	for _, tree := range t.trees {
		if rel, ok := tree.Rel(path); ok && filepath.IsAbs(path) && (!inside || len(rel) < len(shortest)) {
			shortest, inside = rel, true
		}
	}
	return shortest, inside
}

// ours tells this repository's sessions from those of billing-old beside billing, or of a repository inside this one.
func (t transcriptImporter) ours(ctx context.Context, turns []session.Turn) bool {
	i := slices.IndexFunc(turns, func(turn session.Turn) bool { return turn.Dir != "" })
	if i < 0 {
		return false
	}
	if repo, err := gitstore.Find(ctx, turns[i].Dir); err == nil {
		return repo.StateDir() == t.b.m.Repo.StateDir()
	}
	_, inside := t.rel(turns[i].Dir)
	return inside
}

// read imports what is new in one transcript. A session that the hooks have heard from is left to flush.
func (t transcriptImporter) read(ctx context.Context, path agent.Transcript, hooked bool) error {
	turns, err := session.Conversation(ctx, clients.Default(), path.Path, 0)
	if err != nil {
		t.result.Skipped = append(t.result.Skipped, err.Error())
		return ctx.Err()
	}
	if !t.ours(ctx, turns) {
		return nil
	}
	whole := piece{session: sessionOf(path), imported: true}
	done, err := t.b.cursor(ctx, whole.session)
	if err != nil {
		return err
	}
	if turns[0].Time.IsZero() {
		turns[0].Time = path.Modified
	}
	for _, turn := range inOrder(turns) {
		if !hooked && turn.End > done.transcript && !t.seen[turn.Line] {
			file, _ := t.rel(turn.Edited)
			whole.events = append(whole.events, event{time: turn.Time, end: turn.End, user: turn.User, agent: turn.Agent, file: file})
			whole.at.Branch = cmp.Or(turn.Branch, whole.at.Branch)
		}
	}
	for _, turn := range turns {
		t.seen[turn.Line] = turn.Line != ""
	}
	if len(whole.events) == 0 {
		t.result.Known++
		return nil
	}
	var added Flushed
	err = t.b.write(ctx, t.b.m, func(ctx context.Context, d *memory.Draft) (err error) {
		for _, p := range cut(whole, false) {
			// The receipt is as old as the session, so that any later activity of it is due.
			p.receipt.time, p.receipt.Through = p.time(), p.time()
			err = errors.Join(err, t.b.addEntry(ctx, d, p, nil, &added))
		}
		return err
	})
	if err == nil {
		t.result.Entries += len(added.Entries)
	}
	return err
}
