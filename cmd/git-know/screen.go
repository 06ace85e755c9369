package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/child"
)

// pagedCommands only read, and ask nothing.
var pagedCommands = []string{"show", "restore", "log", "diff", "search", "sessions", "why", "map", "query", "lint",
	"ways", "ways list", "ways show", "ways match", "ways lint", "ways stats"}

// nameOf returns a command's words after "git know".
func nameOf(cmd *cobra.Command) string {
	return strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), cmd.Root().CommandPath()))
}

// A screen is standard output, or git's pager in front of it. The pager starts
// with the first write, so that warnings and progress come before it.
type screen struct {
	out      io.Writer
	terminal bool
	colours  func() bool

	wantsPager bool
	pager      *exec.Cmd
	toPager    io.WriteCloser
}

func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func newScreen(out io.Writer) *screen {
	s := &screen{out: out, terminal: isTerminal(out)}
	s.colours = sync.OnceValue(func() bool {
		// color.ui=always is meant for the user's own pipes, and not for an agent's or the dashboard's.
		_, isFile := out.(*os.File)
		agentsPipe := !s.terminal && app.ActorIn(nil).Origin == gitstore.Agent
		if !isFile || agentsPipe || os.Getenv("NO_COLOR") != "" {
			return false
		}
		colours, _ := gitstore.Colours(context.Background(), s.terminal) // git has already complained of a bad setting
		return colours
	})
	return s
}

// prepare decides whether a command's output is paged and coloured.
func (s *screen) prepare(cmd *cobra.Command, noPager bool) {
	s.wantsPager = s.terminal && !noPager && slices.Contains(pagedCommands, nameOf(cmd))
	if slices.Contains(pagedCommands, nameOf(cmd)) && !cmd.Flags().Changed("json") {
		go s.colours() // git answers while the command works
	}
}

func (s *screen) Write(data []byte) (int, error) {
	if s.wantsPager {
		s.wantsPager = false
		s.startPager()
	}
	if s.pager == nil {
		return s.out.Write(data)
	}
	_, _ = s.toPager.Write(data) // fails once the reader has seen enough
	return len(data), nil
}

// startPager leaves the output unpaged if there is no pager that can run.
func (s *screen) startPager() {
	line, err := gitstore.Pager(context.Background())
	if line == "" || err != nil {
		return
	}
	if program := strings.Fields(line)[0]; !strings.ContainsAny(program, "|&;<>()$`\\\"'*?[#~=%{") {
		if _, err := exec.LookPath(program); err != nil {
			return
		}
	}
	pager, err := child.Shell(context.Background(), line)
	if err != nil {
		return
	}
	// Git's defaults: keep colour, and do not page what fits. The user's own values come later, and win.
	pager.Env = append([]string{"LESS=FRX", "LV=-c"}, os.Environ()...)
	pager.Stdout, pager.Stderr = s.out, os.Stderr
	if s.toPager, err = pager.StdinPipe(); err == nil && pager.Start() == nil {
		s.pager = pager
		// An interrupt is for the pager. If we died of it, the shell would come back underneath.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
}

// close waits until the reader has left the pager.
func (s *screen) close() {
	if s.pager != nil {
		_ = s.toPager.Close()
		_ = s.pager.Wait() // as in git, its status is not ours
	}
}

// A colour is the parameter of an escape code.
type colour string

const (
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// paint is printf in a colour, where git would use colour. The text still cannot hold an escape code.
func (a *cli) paint(c colour, format string, args ...any) {
	if a.screen.colours() {
		_, _ = a.out.WriteString("\x1b[" + string(c) + "m")
		defer func() { _, _ = a.out.WriteString("\x1b[m") }()
	}
	a.printf(format, args...)
}
