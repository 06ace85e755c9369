package memory

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

// ErasureNews says who has erased what from this clone. The user hears of each record once, and so does one agent.
func (m *Memory) ErasureNews(ctx context.Context) (news []string, err error) {
	taken, err := m.erasedByOthers(ctx)
	if err != nil || len(taken) == 0 {
		return nil, err
	}
	toldPath := filepath.Join(m.Repo.StateDir(), "erasures-told-"+string(m.Actor.Origin)+".json")
	told, _ := safefile.Load[[]gitstore.ID](toldPath) // without it, they hear again
	var all []gitstore.ID
	shared, private := map[string][]string{}, map[string]int{} // by the eraser's address
	shownAs := map[string]string{}
	for _, e := range taken {
		all = append(all, e.ID)
		if slices.Contains(told, e.ID) {
			continue
		}
		erasure := m.Entry(ctx, gitstore.Record{ID: e.By}, false)
		if who := erasure.Author.Email; e.Shared {
			shownAs[who] = Who(erasure)
			shared[who] = append(shared[who], string(erasure.Kind)+" "+e.ID.Short())
		} else {
			private[who]++
		}
	}
	for _, who := range slices.Sorted(maps.Keys(shared)) {
		what := plain.List(shared[who], 3)
		if private[who] > 0 {
			what += ", and the same text from " + plain.Count(private[who], "private record") + " of yours"
		}
		news = append(news, shownAs[who]+" erased "+what+". A private copy stays here for 14 days; `git know erase --undo` can bring it back")
	}
	if len(news) == 0 {
		return nil, nil
	}
	return news, safefile.Save(toldPath, all)
}

// erasedByOthers returns, once each, the records that other clones have erased and that are still here, if only as a copy.
func (m *Memory) erasedByOthers(ctx context.Context) (taken []index.Erased, err error) {
	all, err := m.erased(ctx)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	copies, err := m.Repo.Copies(ctx)
	if err != nil {
		return nil, err
	}
	hasCopy, skip := map[gitstore.ID]bool{}, map[gitstore.ID]bool{}
	for _, c := range copies {
		hasCopy[c.ID] = true
	}
	for _, id := range m.erasingState().Own {
		skip[id] = true
	}
	for _, e := range all {
		if (e.Present || hasCopy[e.ID]) && !skip[e.ID] {
			taken = append(taken, e)
			skip[e.ID] = true
		}
	}
	return taken, nil
}
