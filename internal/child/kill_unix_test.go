//go:build unix

package child

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"testing"
)

func TestAGrandchildIsKilledToo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", "(echo started; sleep 30; echo survived) & wait")
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
	KillAsGroup(cmd)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(pipe)
	if _, err := output.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	cancel()
	rest, _ := io.ReadAll(output) // ends when the last process that holds the pipe does
	if err := cmd.Wait(); err == nil || len(rest) > 0 {
		t.Errorf("it ended with %v, and then printed %q", err, rest)
	}
}
