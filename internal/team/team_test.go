package team

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// A clone is one teammate, whose clock is off by skew.
type clone struct {
	*scratch.World
	*memory.Memory
	*Connection
	skew time.Duration
}

func newClones(t *testing.T) []clone {
	first := scratch.New(t, t.TempDir(), "")
	first.Adopt(t.Setenv)
	remote := filepath.Join(first.Root, "team.git")
	first.Git("clone", "-q", "--bare", ".", remote)
	var clones []clone
	for n, skew := range []time.Duration{0, -400 * 24 * time.Hour, 90 * time.Minute} {
		w := *first
		w.Repo = filepath.Join(first.Root, fmt.Sprint("clone", n))
		first.Git("clone", "-q", "-c", fmt.Sprintf("user.email=mate%d@example.com", n), remote, w.Repo)
		repo, err := gitstore.Find(t.Context(), w.Repo)
		w.Check(err)
		w.Check(repo.Enable(t.Context(), nil))
		m, err := memory.Open(t.Context(), repo, memory.Actor{Origin: gitstore.Person})
		w.Check(err)
		t.Cleanup(func() { w.Check(m.Close()) })
		c, err := Connect(t.Context(), m, false)
		w.Check(err)
		clones = append(clones, clone{&w, m, c, skew})
	}
	return clones
}

func (c clone) live(t *testing.T) []index.Entry {
	entries, err := c.Index.Find(t.Context(), index.Query{Kinds: memory.FindingKinds()})
	c.Check(err)
	return slices.SortedFunc(slices.Values(entries), func(a, b index.Entry) int { return strings.Compare(a.Text, b.Text) })
}

func (c clone) push(t *testing.T) {
	plan, _, err := c.Plan(t.Context())
	c.Check(err)
	_, err = c.Push(t.Context(), plan)
	c.Check(err)
}

func TestClonesConverge(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, clones := rand.New(rand.NewPCG(seed, 1)), newClones(t)
			want := map[string]bool{} // whatever was written, and nobody replaced or forgot
			for step := range 40 {
				c := clones[random.IntN(len(clones))]
				var chosen []index.Entry
				if live := c.live(t); len(live) > 0 {
					chosen = []index.Entry{live[random.IntN(len(live))]}
				}
				write := func(replaces []index.Entry) {
					r := gitstore.Record{Kind: gitstore.Decision, Global: true, Text: fmt.Sprintf("Step %02d", step), Time: time.Now().Add(c.skew)}
					c.Check(c.Memory.Write(t.Context(), func(d *memory.Draft) error {
						_, err := d.Add(r, false, replaces...)
						return err
					}))
					want[r.Text] = true
				}
				switch action := random.IntN(12); {
				case action < 3:
					write(nil)
				case action < 6 && chosen != nil:
					write(chosen)
					delete(want, chosen[0].Text)
				case action < 8 && chosen != nil:
					_, err := c.Forget(t.Context(), []string{string(chosen[0].ID)})
					c.Check(err)
					delete(want, chosen[0].Text)
				case action == 8:
					c.Git("fetch", "-q", "--prune")
					_, err := CatchUp(t.Context(), c.Memory, gitstore.MaxIncoming)
					c.Check(err)
				case action == 9: // the remote loses its ref
					c.Git("-C", filepath.Join(c.Root, "team.git"), "update-ref", "-d", "refs/know/main")
				default:
					c.push(t)
				}
			}
			for _, c := range slices.Concat(clones, clones) {
				c.push(t)
			}
			for n, c := range clones {
				var got []string
				for _, e := range c.live(t) {
					got = append(got, e.Text)
				}
				if !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
					t.Errorf("clone %d has %v, want %v", n, got, slices.Sorted(maps.Keys(want)))
				}
				note, _ := c.Command("git", "notes", "--ref=know", "show").Output() // with no live record there is none
				if n := strings.Count(string(note), "\n"); n != len(want) {
					t.Errorf("a note has %d lines, want %d:\n%s", n, len(want), note)
				}
			}
		})
	}
}
