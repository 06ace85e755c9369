//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// patience is how long a client may take over one step before it counts as hung. No test waits for it.
const patience = 3 * time.Minute

// A process is the rig's running client.
type process struct {
	r      *rig
	cmd    *exec.Cmd
	input  io.WriteCloser
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

// prepare returns a client that has not started yet. It leads its own group, so that its children end with it.
func (r *rig) prepare(dir, name string, args ...string) *process {
	cmd := r.Command(name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, r.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = time.Second // a child that outlives it may hold its stderr
	return &process{r: r, cmd: cmd}
}

// spawn starts a client that reads and writes lines of JSON.
func (r *rig) spawn(dir, name string, args ...string) *process {
	r.t.Helper()
	p := r.prepare(dir, name, args...)
	p.cmd.Stderr = &p.stderr
	var err error
	p.input, err = p.cmd.StdinPipe()
	r.Check(err)
	output, err := p.cmd.StdoutPipe()
	r.Check(err)
	p.lines = bufio.NewScanner(output)
	p.lines.Buffer(nil, 16<<20)
	r.Check(p.cmd.Start())
	r.process = p
	return p
}

func (p *process) send(message object) {
	p.r.t.Helper()
	_, err := fmt.Fprintf(p.input, "%s\n", encode(message))
	p.r.Check(err)
}

// receive decodes the next line.
func (p *process) receive(into any) {
	p.r.t.Helper()
	defer p.watch()()
	if !p.lines.Scan() {
		p.kill()
		p.r.t.Fatalf("the client ended, or was silent for %v: %v\n%s", patience, p.cmd.ProcessState, &p.stderr)
	}
	p.r.Check(json.Unmarshal(p.lines.Bytes(), into))
}

// watch kills a client that hangs, unless the returned function is called first.
func (p *process) watch() func() bool { return time.AfterFunc(patience, p.killGroup).Stop }

func (p *process) killGroup() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) } // it may have ended

func (p *process) kill() {
	p.killGroup()
	_ = p.cmd.Wait() // it reports the kill
	p.r.process = nil
}

// hangUp ends the client's input, at which it quits.
func (p *process) hangUp() {
	p.r.t.Helper()
	defer p.watch()()
	p.r.Check(p.input.Close())
	for p.lines.Scan() {
	}
	p.wait()
}

// wait is for a client that has been told to quit.
func (p *process) wait() {
	p.r.t.Helper()
	defer p.watch()()
	_ = p.cmd.Wait() // its state says how it went
	p.r.process = nil
	if !p.cmd.ProcessState.Success() {
		p.r.t.Fatalf("the client ended badly: %v\n%s", p.cmd.ProcessState, &p.stderr)
	}
}
