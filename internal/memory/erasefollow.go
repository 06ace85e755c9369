package memory

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/safefile"
)

// erasingState is what the records do not say. Losing it costs a needless copy or warning.
type erasingState struct {
	Own      []gitstore.ID `json:"own,omitempty"`      // the user is erasing these, so they get no copy
	Unpushed bool          `json:"unpushed,omitempty"` // the remote has yet to hear of an erasure written here
	Checked  standing      `json:"checked"`
}

// A standing changes whenever there may be something new to erase.
type standing struct {
	Erasures int           `json:"erasures"`
	Receipts []gitstore.ID `json:"receipts,omitempty"`
	Fetched  gitstore.Tips `json:"fetched"`
}

func (m *Memory) erasingPath() string { return filepath.Join(m.Repo.StateDir(), "erasing.json") }

func (m *Memory) erasingState() erasingState {
	state, _ := safefile.Load[erasingState](m.erasingPath())
	return state
}

func (m *Memory) keepErasingState(state erasingState) error {
	return safefile.Save(m.erasingPath(), state)
}

func (m *Memory) changeErasingState(ctx context.Context, change func(*erasingState)) error {
	return m.withWriter(ctx, func(*gitstore.Writer) error {
		state := m.erasingState()
		change(&state)
		return m.keepErasingState(state)
	})
}

// scanChore is owed when a record has arrived that has erased text.
func (m *Memory) scanChore() safefile.Chore { return m.chore("scan") }

// FilesChore is owed when the files that are no records, such as spools and rule files, may have erased text.
func (m *Memory) FilesChore() safefile.Chore { return m.chore("files") }

// ErasuresPushed notes that the remote's history has no erased text.
func (m *Memory) ErasuresPushed(ctx context.Context) error {
	if !m.erasingState().Unpushed {
		return nil
	}
	return m.changeErasingState(ctx, func(state *erasingState) { state.Unpushed = false })
}

// ErasingOwed reports whether FollowErasures or Sweep has work to do. It starts no process.
func (m *Memory) ErasingOwed(ctx context.Context) (bool, error) {
	if m.sweepChore().Owed() || m.dropChore().Owed() || m.FilesChore().Owed() {
		return true, nil
	}
	now, err := m.erasuresNow(ctx)
	return now.behind, err
}

// An erasureStatus is how the erasures stand.
type erasureStatus struct {
	standing
	present []index.Erased // the erased records that a store still has
	behind  bool           // FollowErasures has work to do
}

func (m *Memory) erasuresNow(ctx context.Context) (now erasureStatus, err error) {
	all, err := m.erased(ctx)
	if err != nil {
		return now, err
	}
	now.Erasures = len(all)
	if now.Receipts, err = m.Index.FindIDs(ctx, printReceipts()); err != nil {
		return now, err
	}
	hasPrints := safefile.Stat(erased.PrintsFile(m.Repo.StateDir())).Exists()
	if len(all)+len(now.Receipts) == 0 && !hasPrints { // as in most repositories
		return now, nil
	}
	if now.Fetched, err = m.fetchedTips(ctx); err != nil {
		return now, err
	}
	now.present = slices.DeleteFunc(all, func(e index.Erased) bool { return !e.Present })
	then := m.erasingState().Checked
	moved := now.Erasures != then.Erasures || now.Fetched != then.Fetched || !slices.Equal(now.Receipts, then.Receipts)
	stalePrints := hasPrints != (len(now.Receipts) > 0)
	now.behind = moved || stalePrints || len(now.present) > 0 || m.scanChore().Owed()
	return now, nil
}

// fetchedTips returns none if there is no remote.
func (m *Memory) fetchedTips(ctx context.Context) (gitstore.Tips, error) {
	config, err := m.Repo.Config(ctx) // not the memory's, which setting up the remote may have outdated
	if err != nil {
		return gitstore.Tips{}, err
	}
	remote, noRemote := m.Repo.Remote(config)
	if noRemote != nil {
		return gitstore.Tips{}, nil
	}
	return remote.Fetched(ctx)
}

// FollowErasures does what the erasures that have arrived ask for, and finishes one that was killed.
// It also takes erased text out of what was fetched. It returns what the user should hear of that.
func (m *Memory) FollowErasures(ctx context.Context) (warnings []string, err error) {
	now, err := m.erasuresNow(ctx)
	if err != nil || !now.behind {
		return nil, err
	}
	if err := m.refreshPrints(ctx); err != nil {
		return nil, err
	}
	hasNewPrints := !slices.Equal(now.Receipts, m.erasingState().Checked.Receipts)
	if len(now.present) > 0 || hasNewPrints {
		if err := m.scanChore().Owe(); err != nil {
			return nil, err
		}
	}
	err = m.scanChore().Do(func() error {
		if warnings, err = m.eraseArrived(ctx); err != nil {
			return err
		}
		return m.removeErased(ctx)
	})
	if err != nil {
		return warnings, fmt.Errorf("following an erasure: %w", err)
	}
	isBack, err := m.checkFetched(ctx)
	if isBack {
		warnings = append(warnings, "the remote has erased text again: a clone with an older git know pushed it back, or the host keeps its history. "+
			"It was not taken in, and `git know push` removes it there")
	}
	return warnings, err
}

// checkFetched takes erased text out of what was fetched, and notes how far the erasures have been followed.
// It reports whether the remote has such text although it has been told of every erasure.
func (m *Memory) checkFetched(ctx context.Context) (isBack bool, err error) {
	now, err := m.erasuresNow(ctx)
	if err != nil {
		return false, err
	}
	var clean gitstore.Tips
	if then := m.erasingState().Checked; then.Erasures == now.Erasures { // or every fetch would read the whole history again
		clean = then.Fetched
	}
	cleaned, err := m.cleanFetched(ctx, clean)
	if err != nil {
		return false, err
	}
	if cleaned { // the next fetch may bring the same tips again
		now.Fetched = gitstore.Tips{}
	}
	isBack = cleaned && !m.erasingState().Unpushed
	return isBack, m.changeErasingState(ctx, func(state *erasingState) { state.Checked = now.standing })
}
