package gitstore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A runner runs git in one repository.
type runner struct {
	dir string
	env []string // nil inherits the environment
}

func (g runner) command(ctx context.Context, args ...string) *exec.Cmd {
	// Without --no-optional-locks a status makes the user's own `git add` fail.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "--literal-pathspecs"}, args...)...)
	cmd.Dir, cmd.Env = g.dir, g.env
	cmd.WaitDelay = time.Second
	return cmd
}

// run returns git's output without its last newline.
func (g runner) run(ctx context.Context, args ...string) (string, error) {
	cmd := g.command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	return strings.TrimSuffix(string(out), "\n"), failure(ctx, args[0], err, stderr.String())
}

// lookUp is run for the commands that exit 1 to say that they found nothing.
func (g runner) lookUp(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return out, err
}

// readObjects streams objects through one process, and calls visit with the
// content of each: nil if it is missing, and limit+1 bytes if it is longer than limit.
func (g runner) readObjects(ctx context.Context, names []string, limit int, visit func(i int, content []byte) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := g.command(running, "cat-file", "--batch=%(objectsize)", "--buffer")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(names, "\n")+"\n"), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return failure(ctx, "cat-file", err, "")
	}
	batch := bufio.NewReaderSize(stdout, 64<<10)
	for i := range names {
		content, err := readObject(batch, limit)
		if err != nil { // git has stopped, and says why
			err = cmp.Or(cmd.Wait(), err)
			return failure(ctx, "cat-file", err, stderr.String())
		}
		if err := visit(i, content); err != nil {
			stop()
			_ = cmd.Wait() // we have just killed it
			return err
		}
	}
	err = cmd.Wait()
	return failure(ctx, "cat-file", err, stderr.String())
}

func readObject(batch *bufio.Reader, limit int) ([]byte, error) {
	header, err := batch.ReadString('\n')
	size, notNumber := strconv.Atoi(strings.TrimSpace(header))
	if err != nil || notNumber != nil { // it says "NAME missing"
		return nil, err
	}
	content := make([]byte, min(size, limit+1))
	if _, err := io.ReadFull(batch, content); err != nil {
		return nil, err
	}
	_, err = batch.Discard(size - len(content) + 1)
	return content, err
}

// gitError keeps git's own words and its exit status.
type gitError struct {
	command, stderr string
	cause           error
}

func (e gitError) Error() string { return fmt.Sprintf("git %s: %s", e.command, e.stderr) }
func (e gitError) Unwrap() error { return e.cause }

func failure(ctx context.Context, command string, err error, stderr string) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", command, ctx.Err())
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not on PATH; git know needs git 2.39 or later")
	case strings.TrimSpace(stderr) == "":
		return fmt.Errorf("git %s: %w", command, err)
	}
	return gitError{command, strings.TrimSpace(stderr), err}
}

// locators are the variables with which a caller points git at a repository.
var locators = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH"}

// environWithout returns the environment without the locators, plus extra.
func environWithout(extra ...string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(locators, name)
	}), extra...)
}

// fields splits the output of a command run with -z.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
