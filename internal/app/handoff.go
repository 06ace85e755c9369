package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/trace"
	"github.com/git-know/git-know/snapshot"
)

const (
	draftName    = "HANDOVER_EDITMSG"
	maxDraftSize = 256 << 10
)

// DraftHandover drafts the handover of the branch that is checked out. It shares nothing.
func (a *App) DraftHandover(ctx context.Context, note string) (handoff.Handover, error) {
	a.catchUpSessions(ctx)
	return snapshot.DraftHandover(ctx, a.Memory, note)
}

// EditHandover runs git's editor on a draft, and returns what was saved.
func (a *App) EditHandover(ctx context.Context, draft handoff.Handover, in io.Reader, out, errOut io.Writer) (handoff.Handover, error) {
	// It has a directory of its own, so that the editor's backups of the private words go with it.
	dir := filepath.Join(a.Repo.TreeStateDir(), "handover")
	path := filepath.Join(dir, draftName)
	if err := safefile.Write(path, []byte(draft.Draft()), safefile.Private); err != nil {
		return handoff.Handover{}, fmt.Errorf("writing the draft: %w", err)
	}
	defer func() { a.warnOf(os.RemoveAll(dir)) }()

	if err := a.runEditor(ctx, path, in, out, errOut); err != nil {
		return handoff.Handover{}, fmt.Errorf("%w; nothing was handed over", err)
	}
	saved, err := plain.ReadText(os.DirFS(dir), draftName, maxDraftSize)
	if err != nil {
		return handoff.Handover{}, fmt.Errorf("reading the draft: %w; nothing was handed over", err)
	}
	edited := handoff.ParseDraft(saved)
	if edited.String() == "" {
		return edited, errors.New("the draft is empty, so nothing was handed over")
	}
	return edited, nil
}

// HandedOver is a stored handover, with what stands between it and the team.
type HandedOver struct {
	index.Entry
	NoRemote bool
	Waits    bool // for a push of its branch
}

// HandOver stores a handover that the user has approved.
func (a *App) HandOver(ctx context.Context, approved handoff.Handover) (HandedOver, error) {
	e, err := snapshot.HandOver(ctx, a.Memory, approved)
	if err != nil {
		return HandedOver{}, err
	}
	// The record is written, so the rest only warns.
	a.warnOf(trace.LinkToTip(ctx, a.Memory, e))
	plan, err := team.Unpushed(ctx, a.Memory)
	if errors.Is(err, gitstore.ErrNoRemote) {
		return HandedOver{Entry: e, NoRemote: true}, nil
	}
	a.warnOf(err)
	return HandedOver{Entry: e, Waits: plan.Holds(e.ID)}, nil
}
