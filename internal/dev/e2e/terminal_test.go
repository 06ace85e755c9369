//go:build e2e

package e2e

import (
	"io"
	"os"
	"strings"
	"sync"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A terminal runs a client that cannot do the job without one.
type terminal struct {
	*process
	keyboard *os.File
	changed  chan struct{} // it is closed when the client has gone

	mu     sync.Mutex
	screen *vt.Emulator
	title  string // the window's, if it has been set since the last keys
}

func (r *rig) openTerminal(dir, name string, args ...string) *terminal {
	r.t.Helper()
	const width, height = 160, 400 // so that nothing wraps or scrolls away
	s := &terminal{process: r.prepare(dir, name, args...), screen: vt.NewEmulator(width, height), changed: make(chan struct{}, 1)}
	s.screen.SetCallbacks(vt.Callbacks{Title: func(title string) { s.title = title }})
	s.cmd.Env = append(s.cmd.Env, "TERM=xterm-256color")
	var err error
	s.keyboard, err = pty.StartWithSize(s.cmd, &pty.Winsize{Cols: width, Rows: height})
	r.Check(err)
	r.process = s.process
	go func() {
		_, _ = io.Copy(s, s.keyboard) // it fails when the client has gone
		_ = s.keyboard.Close()
		close(s.changed)
	}()
	go func() { _, _ = io.Copy(s.keyboard, s.screen) }() // the answers to the client's questions
	return s
}

// Write takes the client's output.
func (s *terminal) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return s.screen.Write(output)
}

func (s *terminal) press(keys string) {
	s.r.t.Helper()
	s.mu.Lock()
	s.title = ""
	s.mu.Unlock()
	_, err := io.WriteString(s.keyboard, keys)
	s.r.Check(err)
}

// A view is what the terminal shows at one moment.
type view struct {
	text, title string
	cursor      string // the last character in reverse video, which is how the client draws its cursor
}

func (v view) shows(text string) bool { return strings.Contains(v.text, text) }

func (s *terminal) look() view {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := view{text: strings.TrimSpace(s.screen.String()), title: s.title}
	for y := range s.screen.Height() {
		for x := range s.screen.Width() {
			if cell := s.screen.CellAt(x, y); cell != nil && cell.Style.Attrs&uv.AttrReverse != 0 {
				v.cursor = cell.Content
			}
		}
	}
	return v
}

// until looks again each time that the client draws.
func (s *terminal) until(what string, holds func(view) bool) {
	s.r.t.Helper()
	defer s.watch()()
	for !holds(s.look()) {
		if _, running := <-s.changed; !running {
			s.kill()
			s.r.t.Fatalf("the client ended or hung before %s:\n%+v", what, s.look())
		}
	}
}
