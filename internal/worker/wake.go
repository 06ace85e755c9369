package worker

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

func wantedPath(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "worker.wanted") }

// Wake starts the worker, or has the running one look again.
func Wake(repo *gitstore.Repo) error {
	program, err := findGitKnow()
	if err != nil {
		return fmt.Errorf("starting the worker: %w; put git-know on the PATH", err)
	}
	if err := os.WriteFile(wantedPath(repo), nil, safefile.Private); err != nil {
		return err
	}
	// With no standard streams and a session of its own, it outlives the client.
	cmd := exec.Command(program, Command)
	cmd.Dir = repo.Root()
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the worker: %w", err)
	}
	lowerPriority(cmd.Process.Pid)
	return cmd.Process.Release()
}

// findGitKnow does not take this program for granted: another may have linked our packages, and has no worker command.
func findGitKnow() (string, error) {
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasSuffix(build.Path, "/cmd/git-know") {
		return os.Executable()
	}
	return exec.LookPath("git-know")
}
