//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/creack/pty"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const maxWholeStoreMB = 150

func init() { suites["memory"] = measureMemory }

// measureMemory weighs the commands that go through the whole of a large store.
func measureMemory(program string) (met bool) {
	w, remove := newWorld(program)
	defer remove()
	remote := filepath.Join(w.Root, "team.git")
	w.Git("clone", "-q", "--bare", ".", remote)
	w.Git("remote", "add", "origin", remote)
	w.Know("init")
	lines := filepath.Join(w.Root, "records.jsonl")
	stream(w, lines, os.O_TRUNC, func(out *bufio.Writer) { writeRecords(out, 0, large.records) })
	w.Know("import", lines)
	w.Settle()

	fmt.Printf("\n%d records; the limit is %d MB\n\n", large.records, maxWholeStoreMB)
	met = true
	weigh := func(name string, run func(*scratch.World, *exec.Cmd), args ...string) {
		cmd, start := w.Command("git-know", args...), time.Now()
		run(w, cmd)
		fits := peakOf(cmd)/1e6 < maxWholeStoreMB
		fmt.Printf("%-16s %6.1f s %5d MB%s\n", name, time.Since(start).Seconds(), peakOf(cmd)/1e6, missed(fits))
		met = met && fits
		w.Settle()
	}
	weigh("first push", printing("Published 100", 1), "push")
	weigh("log --json", printing("reads through the store", large.records), "log", "--json", "-n", "0")
	weigh("doctor", printing("records", 1), "doctor")
	weigh("backup", printing("100", 1), "backup", filepath.Join(w.Root, "backup"))
	weigh("dashboard", browse)
	return met
}

// printing runs a command that must print a text on some lines. It keeps none, since a child starts with its parent's peak on record.
func printing(text string, lines int) func(*scratch.World, *exec.Cmd) {
	return func(w *scratch.World, cmd *exec.Cmd) {
		out, err := cmd.StdoutPipe()
		w.Check(err)
		w.Check(cmd.Start())
		found := 0
		for scanner := bufio.NewScanner(out); scanner.Scan(); {
			if bytes.Contains(scanner.Bytes(), []byte(text)) {
				found++
			}
		}
		if err := cmd.Wait(); found < lines { // doctor exits 1 for want of hooks
			w.Check(fmt.Errorf("%v printed %q on %d lines, not %d: %w", cmd.Args, text, found, lines, err))
		}
	}
}

// browse opens each of the dashboard's panes, and fails unless one shows a record.
func browse(w *scratch.World, cmd *exec.Cmd) {
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	w.Check(err)
	screen := make(chan []byte)
	go func() {
		shown, _ := io.ReadAll(terminal) // it ends in an error, when the dashboard quits
		screen <- shown
	}()
	for _, key := range []byte("12345678q") {
		time.Sleep(time.Second)
		_, err := terminal.Write([]byte{key})
		w.Check(err)
	}
	w.Check(cmd.Wait())
	if shown := <-screen; !bytes.Contains(shown, []byte("handler")) {
		w.Check(fmt.Errorf("the dashboard showed no record: %q", shown))
	}
	w.Check(terminal.Close())
}
