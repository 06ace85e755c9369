//go:build faults && unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestFaultKillBackup(t *testing.T) {
	team := newTeam(t)
	w, random := team.World, rand.New(rand.NewPCG(7, 8))
	other, file := team.clone("other"), filepath.Join(w.Root, "know.bundle")
	w.Know("init")
	other.Know("init")
	var written []string
	write := func() {
		for _, private := range []string{"--private=true", "--private=false"} {
			written = append(written, fmt.Sprint("Decision ", len(written)))
			w.Know("decide", written[len(written)-1], private)
		}
	}
	w.Know("backup", file)

	victim{func(int) (*exec.Cmd, string) {
		write()
		return w.Command("git-know", "backup", file), ""
	}, func(int) {
		w.Know("import", file, "--dry-run") // the old one or the new one, and whole
		w.Know("backup", file)
		if _, err := os.Stat(file + ".partial"); err == nil {
			t.Error("a part of a backup is left")
		}
	}}.kill(t, "backup", random)

	victim{func(int) (*exec.Cmd, string) {
		write()
		w.Know("backup", file)
		return other.Command("git-know", "import", file), ""
	}, func(int) { other.Know("import", file) }}.kill(t, "import", random)

	checkStores(t, other, written)
	if private := strings.Count(other.Know("log", "-n", "0", "--json"), `"private": true`); private != len(written)/2 {
		t.Errorf("%d of %d records are private, want half", private, len(written))
	}
}

func TestFaultKillPrivateSync(t *testing.T) {
	team := newTeam(t)
	w, random := team.World, rand.New(rand.NewPCG(9, 10))
	laptop, remote := team.clone("laptop"), filepath.Join(w.Root, "mine.git")
	w.Git("init", "-q", "--bare", remote)
	w.Git("config", "know.privateRemote", remote)
	laptop.Git("config", "know.privateRemote", remote)
	w.Know("init")
	laptop.Know("init")
	var written []string

	// A push pulls first, so the kills fall in both.
	victim{func(round int) (*exec.Cmd, string) {
		here, there := fmt.Sprint("Here ", round), fmt.Sprint("There ", round)
		written = append(written, here, there)
		laptop.Know("decide", there, "--private")
		laptop.Know("push", "--private")
		w.Know("decide", here, "--private")
		return w.Command("git-know", "push", "--private"), ""
	}, func(int) {
		// This remote's git dies with ours, as a host's would not.
		w.Check(os.RemoveAll(filepath.Join(remote, "refs/know-private/main.lock")))
		w.Know("push", "--private")
	}}.kill(t, "private sync", random)

	laptop.Know("pull", "--private")
	checkStores(t, w, written)
	checkStores(t, laptop, written)
}
