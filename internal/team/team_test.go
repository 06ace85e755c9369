package team

import (
	"flag"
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
		config, err := repo.Config(t.Context())
		w.Check(err)
		origin, err := repo.Remote(config)
		w.Check(err)
		w.Check(origin.Track(t.Context())) // before the memory reads the settings, or it would see no fetch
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

func (c clone) plan(t *testing.T) Plan {
	plan, _, err := c.Plan(t.Context())
	c.Check(err)
	return plan
}

func (c clone) carryOut(t *testing.T, plan Plan) {
	_, err := c.Push(t.Context(), plan)
	c.Check(err)
	c.finishErasing(t)
}

func (c clone) push(t *testing.T) { c.carryOut(t, c.plan(t)) }

// finishErasing does what ends every command.
func (c clone) finishErasing(t *testing.T) {
	_, err := c.FollowErasures(t.Context())
	c.Check(err)
	_, err = c.Sweep(t.Context())
	c.Check(err)
}

const secret = "hunter2xyz"

// A history is what three clones do at random.
type history struct {
	*testing.T
	random  *rand.Rand
	clones  []clone
	offline *memory.Memory  // that clone neither fetches nor pushes
	leaking bool            // some of the new records have the secret
	want    map[string]bool // whatever was written, and nobody replaced, forgot or erased
	written int
}

func (h *history) write(c clone, leaks bool, replaces ...index.Entry) (text string) {
	h.written++
	r := gitstore.Record{Kind: gitstore.Decision, Global: true, Text: fmt.Sprintf("Step %02d", h.written), Time: time.Now().Add(c.skew)}
	if leaks {
		r.Text += " takes " + secret
	}
	c.Check(c.Memory.Write(h.Context(), func(d *memory.Draft) (err error) {
		r, err = d.Add(r, false, replaces...)
		return err
	}))
	if !strings.Contains(r.Text, secret) { // a clone that knows the erasure stores the rest
		h.want[r.Text] = true
	}
	return r.Text
}

func (h *history) run(steps int) {
	for range steps {
		c := h.clones[h.random.IntN(len(h.clones))]
		var chosen []index.Entry
		if live := c.live(h.T); len(live) > 0 {
			chosen = []index.Entry{live[h.random.IntN(len(live))]}
		}
		leaks := h.leaking && h.random.IntN(3) == 0
		switch action := h.random.IntN(12); {
		case action < 3:
			h.write(c, leaks)
		case action < 6 && chosen != nil:
			h.write(c, leaks, chosen...)
			delete(h.want, chosen[0].Text)
		case action < 8 && chosen != nil:
			_, err := c.Forget(h.Context(), []string{string(chosen[0].ID)})
			c.Check(err)
			delete(h.want, chosen[0].Text)
		case c.Memory == h.offline:
			h.write(c, leaks)
		case action == 8:
			c.Git("fetch", "-q", "--prune")
			_, err := CatchUp(h.Context(), c.Memory, gitstore.MaxIncoming)
			c.Check(err)
			c.finishErasing(h.T)
		case action == 9: // the remote loses its ref
			c.Git("-C", filepath.Join(c.Root, "team.git"), "update-ref", "-d", "refs/know/main")
		default:
			c.push(h.T)
		}
	}
}

// leak gives every clone a record with the secret.
func (h *history) leak() {
	h.leaking = true
	h.write(h.clones[0], true)
	for _, c := range h.clones {
		c.push(h.T)
	}
}

// erase has one clone erase the secret and push, while a second pushes too, and the third is offline.
func (h *history) erase(eraserWins bool) (eraser clone) {
	order := h.random.Perm(len(h.clones))
	eraser, pusher, offline := h.clones[order[0]], h.clones[order[1]], h.clones[order[2]]
	h.offline = offline.Memory
	h.write(offline, false)
	h.write(offline, true)
	h.write(pusher, true)
	innocent := h.write(pusher, false)
	_, err := eraser.Erase(h.Context(), memory.ToErase{Text: secret})
	eraser.Check(err)
	eraser.finishErasing(h.T)

	first, second := eraser, pusher
	if !eraserWins {
		first, second = pusher, eraser
	}
	outdated := second.plan(h.T)
	first.push(h.T)
	second.carryOut(h.T, outdated)
	onRemote := eraser.Git("-C", filepath.Join(eraser.Root, "team.git"), "log", "--patch", "--all")
	if strings.Contains(onRemote, secret) || !strings.Contains(onRemote, innocent) {
		h.Errorf("after both pushes the remote has the secret, or lacks %q:\n%s", innocent, onRemote)
	}
	return eraser
}

func (h *history) checkConverged() {
	want := slices.Sorted(maps.Keys(h.want))
	for n, c := range h.clones {
		var got []string
		for _, e := range c.live(h.T) {
			got = append(got, e.Text)
		}
		if !slices.Equal(got, want) {
			h.Errorf("clone %d has %q, want %q", n, got, want)
		}
		note, _ := c.Command("git", "notes", "--ref=know", "show").Output() // with no live record there is none
		if n := strings.Count(string(note), "\n"); n != len(want) {
			h.Errorf("a note has %d lines, want %d:\n%s", n, len(want), note)
		}
		if lost, err := c.Lost(h.Context()); len(lost) > 0 || err != nil {
			h.Errorf("clone %d has lost %d records: %v", n, len(lost), err)
		}
		c.Git("fsck", "--no-dangling")
	}
}

func (h *history) checkErased(eraser clone) {
	for n, c := range h.clones {
		var want []string
		if c.Memory != eraser.Memory {
			want = []string{".git/know/private.git"}
		}
		if places := scratch.Traces(h.T, c.World.Repo, secret); !slices.Equal(places, want) {
			h.Errorf("clone %d has the secret in %v, want %v", n, places, want)
		}
		c.Check(c.ExpireCopies(h.Context(), time.Now().Add(memory.CopyLife+time.Minute)))
		c.finishErasing(h.T)
	}
	eraser.Git("-C", filepath.Join(eraser.Root, "team.git"), "gc", "--quiet", "--prune=now")
	if places := scratch.Traces(h.T, eraser.Root, secret); len(places) > 0 {
		h.Errorf("once the copies have expired and the host has pruned, the secret is in %v", places)
	}
}

var seeds = flag.Uint64("seeds", 3, "how many histories TestClonesConverge tries")

func TestClonesConverge(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{T: t, random: rand.New(rand.NewPCG(seed, 1)), clones: newClones(t), want: map[string]bool{}}
			h.run(15)
			h.leak()
			h.run(10)
			eraser := h.erase(seed%2 == 0)
			h.run(15)
			for _, c := range slices.Concat(h.clones, h.clones) {
				c.push(t)
			}
			h.checkConverged()
			h.checkErased(eraser)
		})
	}
}
