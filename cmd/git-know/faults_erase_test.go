//go:build faults && unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/memory"
)

func secretOf(round int) string { return fmt.Sprintf("hunter%03dxyz", round) }

// checkTraces fails unless a round's secret is in exactly these places of a clone.
func checkTraces(t *testing.T, w *scratch.World, round int, want ...string) {
	t.Helper()
	w.Settle()
	if places := scratch.Traces(t, w.Repo, secretOf(round)); !slices.Equal(places, want) {
		t.Fatalf("after round %d the text is in %v, want %v", round, places, want)
	}
	if _, err := os.Stat(w.Path(".git/know/lost.json")); err == nil {
		t.Fatalf("round %d was taken for a loss", round)
	}
}

// leak pushes a round's secret beside an innocent decision, whose text it returns.
func leak(w *scratch.World, round int) (innocent string) {
	innocent = fmt.Sprint("Beside secret ", round)
	w.Know("decide", innocent)
	w.Know("decide", "Staging takes "+secretOf(round))
	w.Know("push")
	return innocent
}

// quote has an agent repeat a round's secret.
func quote(w *scratch.World, round int) {
	s := w.Session(fmt.Sprint("session", round))
	s.Prompt("Log in with " + secretOf(round))
	s.Hook(scratch.Event{Name: "Stop", LastMessage: "I got in with " + secretOf(round)})
	w.Settle()
}

func TestFaultKillErase(t *testing.T) {
	team := newTeam(t)
	w := team.World
	w.Know("claude", "install")
	var innocent []string
	victim{func(round int) (*exec.Cmd, string) {
		innocent = append(innocent, leak(w, round))
		quote(w, round)
		return w.Command("git-know", "erase", "--yes", "--text", secretOf(round)), ""
	}, func(round int) {
		w.Know("erase", "--yes", "--text", secretOf(round))
		checkTraces(t, w, round)
		if out := w.Know("sessions", fmt.Sprint("session", round)); strings.Count(out, "I got in with [ERASED]") != 1 {
			t.Errorf("after round %d, want the rest of the answer once:\n%s", round, out)
		}
	}}.kill(t, "erase", rand.New(rand.NewPCG(5, 6)))
	w.Know("push")
	w.Know("doctor")
	if strings.Contains(reachableFrom(w, team.remote), "hunter") {
		t.Error("the remote has erased text")
	}
	checkStores(t, w, innocent)
}

func TestFaultKillFollowingAnErasure(t *testing.T) {
	team := newTeam(t)
	mate := team.clone("mate")
	mate.Know("claude", "install")
	var innocent []string
	victim{func(round int) (*exec.Cmd, string) {
		innocent = append(innocent, leak(team.World, round))
		mate.Know("pull")
		quote(mate, round)
		team.Know("erase", "--yes", "--text", secretOf(round))
		team.Know("push")
		return mate.Command("git-know", "pull"), ""
	}, func(round int) {
		mate.Know("pull")
		checkTraces(t, mate, round, ".git/know/private.git")
		if !strings.Contains(mate.Know("erase", "--undo"), "Staging takes "+secretOf(round)) {
			t.Errorf("after round %d there is no copy", round)
		}
	}}.kill(t, "pull", rand.New(rand.NewPCG(7, 8)))
	mate.Know("doctor")
	checkStores(t, mate, innocent)
}

func TestFaultKillExpiry(t *testing.T) {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Adopt(t.Setenv)
	w.Know("init")
	var kept []string
	victim{func(round int) (*exec.Cmd, string) {
		kept = append(kept, fmt.Sprint("Private ", round))
		w.Know("decide", "--private", kept[round])
		writeOldMessage(t, w, fmt.Sprint("session", round), "Log in with "+secretOf(round))
		w.Know("search", "log in") // so that the cache has its passage
		w.Settle()
		return w.Command("git-know", "worker"), ""
	}, func(round int) {
		w.Know("worker")
		checkTraces(t, w, round)
	}}.kill(t, "expiry", rand.New(rand.NewPCG(9, 10)))
	checkStores(t, w, kept)
}

func writeOldMessage(t *testing.T, w *scratch.World, session, text string) {
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	m, err := memory.Open(t.Context(), repo, memory.Actor{Origin: gitstore.Person, Session: session})
	w.Check(err)
	w.Check(m.Write(t.Context(), func(d *memory.Draft) error {
		_, err := d.Add(gitstore.Record{Kind: gitstore.Message, Text: text, Time: time.Now().AddDate(-1, 0, 0)}, true)
		return err
	}))
	w.Check(m.Close())
}
