package tui

import (
	"context"
	"fmt"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/ways"
)

const pollInterval = time.Second

// A repoState is what is cheap to read of the repository. In the usual case it starts no process.
type repoState struct {
	gitstore.Position
	enabled bool
	agent   span
	stamp   string // changes when a pane may have to
}

// A tick is a state after which the next one is due.
type tick repoState

func readState(ctx context.Context, repo *gitstore.Repo) repoState {
	// Whatever cannot be read here is reported by the pane that needs it.
	p := repoState{enabled: repo.Enabled()}
	p.Position, _ = repo.Position(ctx)
	shared, _ := repo.Shared().Tip(ctx)
	private, _ := repo.Private().Tip(ctx)
	var heard, edited time.Time
	if seen := session.Recent(repo); len(seen) > 0 {
		heard = seen[0].Time
	}
	if info, err := os.Stat(repo.Abs(contextfile.Name)); err == nil {
		edited = info.ModTime()
	}
	if last, state, found := session.Last(repo, session.Agent{}); found && state.Ended.IsZero() && time.Since(last.Time) < 2*time.Minute {
		p.agent = good("● agent at work")
	} else if found {
		p.agent = dim("○ last agent " + ago(last.Time))
	}
	// The minute stands for what is too costly to watch, such as the work tree, and keeps ages right.
	p.stamp = fmt.Sprint(p.enabled, p.Position, shared, private, repo.RefsStamp(), heard, edited, ways.LastLogged(repo), time.Now().Minute())
	return p
}

func (d *dashboard) watch() tea.Cmd {
	return tea.Tick(pollInterval, func(time.Time) tea.Msg { return tick(readState(d.ctx, d.Repo)) })
}

func (d *dashboard) notice(p repoState) {
	if p.stamp != d.state.stamp {
		d.generation++
	}
	d.state = p
}

// age is ago for a column of a list.
func age(then time.Time) string {
	switch since := time.Since(then); {
	case since < time.Minute:
		return " now"
	case since < 2*time.Hour:
		return fmt.Sprintf("%3dm", int(since.Minutes()))
	case since < 48*time.Hour:
		return fmt.Sprintf("%3dh", int(since.Hours()))
	default:
		return fmt.Sprintf("%3dd", int(since.Hours()/24))
	}
}

func ago(then time.Time) string { return plain.Ago(then, time.Now()) }
