//go:build unix

package main

import (
	"image/color"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// What a terminal sends for some keys.
const (
	keyEnter = "\r"
	keyEsc   = "\x1b[27u" // unlike a bare escape, it cannot be read as Alt with the next key
	keyDown  = "\x1b[B"
	keyEnd   = "\x1b[F"
	keyCtrlC = "\x03"
	keyCtrlU = "\x15"
)

// A terminal is a pty with an emulator on its far side, in which `git know` runs.
type terminal struct {
	t        *testing.T
	w        *scratch.World
	pty, tty *os.File
	cmd      *exec.Cmd
	before   *term.State

	mu     sync.Mutex
	screen *vt.Emulator
	sent   strings.Builder
	modes  map[ansi.Mode]bool // those that the program has changed
}

type window struct {
	width, height int
	light         bool
	env           []string
}

const lastPrompt = "dev@billing $ git know"

func openTerminal(t *testing.T, w *scratch.World, win window) *terminal {
	t.Helper()
	s := &terminal{t: t, w: w, screen: vt.NewEmulator(win.width, win.height), modes: map[ansi.Mode]bool{}}
	back, fore := color.RGBA{0x16, 0x18, 0x1d, 0xff}, color.RGBA{0xe2, 0xe4, 0xe9, 0xff}
	if win.light {
		back, fore = color.RGBA{0xff, 0xff, 0xff, 0xff}, back
	}
	s.screen.SetBackgroundColor(back)
	s.screen.SetForegroundColor(fore)
	s.screen.SetCallbacks(vt.Callbacks{
		EnableMode:  func(m ansi.Mode) { s.modes[m] = true },
		DisableMode: func(m ansi.Mode) { s.modes[m] = false },
	})
	var err error
	s.pty, s.tty, err = pty.Open()
	w.Check(err)
	s.resize(win.width, win.height)
	s.before, err = term.GetState(int(s.tty.Fd()))
	w.Check(err)
	go func() { _, _ = io.Copy(s, s.pty) }()
	go func() { _, _ = io.Copy(s.pty, s.screen) }() // its answers to the program's questions
	_, err = io.WriteString(s.tty, lastPrompt+"\n")
	w.Check(err)

	// The shell outlives the program, as a user's does, so that the terminal does too.
	s.cmd = w.Command("sh", "-c", `git know; echo "exit $?"; read -r _`)
	// Under go test -cover, a program with no GOCOVERDIR would complain on the screen.
	s.cmd.Env = slices.Concat(s.cmd.Env, []string{"TERM=xterm-256color", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}, win.env)
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = s.tty, s.tty, s.tty
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	w.Check(s.cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL)
		_, _, _ = s.cmd.Wait(), s.tty.Close(), s.pty.Close()
	})
	return s
}

// Write takes the program's output.
func (s *terminal) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent.Write(p)
	return s.screen.Write(p)
}

func (s *terminal) resize(width, height int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.screen.Resize(width, height)
	s.w.Check(pty.Setsize(s.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

func (s *terminal) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.String()
}

func (s *terminal) output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sent.String()
}

func (s *terminal) until(what string, holds func(screen string) bool) {
	s.t.Helper()
	for start := time.Now(); !holds(s.text()); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			s.t.Fatalf("the screen never had %s:\n%s", what, s.text())
		}
	}
}

// shows waits until the screen has all of the texts, and none of those that start with "!".
func (s *terminal) shows(texts ...string) {
	s.t.Helper()
	s.until(strings.Join(texts, " + "), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool {
			text, unwanted := strings.CutPrefix(text, "!")
			return strings.Contains(screen, text) == unwanted
		})
	})
}

// types sends keys, and waits for what they should show.
func (s *terminal) types(keys string, texts ...string) {
	s.t.Helper()
	_, err := io.WriteString(s.pty, keys)
	s.w.Check(err)
	s.shows(texts...)
}

// quits checks that keys end the program, and that it leaves the terminal as it found it.
func (s *terminal) quits(keys string) {
	s.t.Helper()
	s.types(keys, "exit 0")
	if screen := strings.Fields(s.text()); strings.Join(screen, " ") != lastPrompt+" exit 0" {
		s.t.Errorf("the screen is not as it was:\n%s", s.text())
	}
	after, err := term.GetState(int(s.tty.Fd()))
	if s.w.Check(err); *after != *s.before {
		s.t.Errorf("the terminal's settings were %+v, and are %+v", s.before, after)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for mode, on := range s.modes {
		if on != (mode == ansi.ModeTextCursorEnable || mode == ansi.ModeAutoWrap) {
			s.t.Errorf("the terminal's mode %d is left at %v", mode.Mode(), on)
		}
	}
}
