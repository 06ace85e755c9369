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

	"github.com/git-know/git-know/internal/child"
)

// A runner runs git in one repository.
type runner struct {
	dir string
	env []string // nil inherits the environment
	// refreshes lets git write to the index what it has learned of the files. It is for an [indexCopy].
	refreshes bool
}

func (g runner) command(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{"--literal-pathspecs"}
	if !g.refreshes {
		options = append(options, "--no-optional-locks") // or a status makes the user's own `git add` fail
	}
	cmd := child.Command(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Env = g.dir, g.env
	cmd.WaitDelay = time.Second
	return cmd
}

// with returns a runner that has these variables too.
func (g runner) with(variables ...string) runner {
	if g.env == nil {
		g.env = os.Environ()
	}
	g.env = slices.Concat(g.env, variables)
	return g
}

// unattended returns a runner that fails where git or its helpers would ask for a password.
func (g runner) unattended() runner {
	return g.with("GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
}

// offline returns a runner with which a partial clone does not fetch what it lacks.
func (g runner) offline() runner { return g.with("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") }

// run returns git's output without its last newline.
func (g runner) run(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, "", args...)
}

// feed is run with input.
func (g runner) feed(ctx context.Context, input string, args ...string) (string, error) {
	cmd := g.command(ctx, args...)
	var stderr bytes.Buffer
	if cmd.Stderr = &stderr; input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) { // git succeeded, and left an ssh connection open for reuse
		err = nil
	}
	return strings.TrimSuffix(string(out), "\n"), failure(ctx, verb(args), err, stderr.String())
}

// pipe is run with input and output of any size. Either may be nil.
func (g runner) pipe(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := g.command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, &stderr
	err := cmd.Run()
	return failure(ctx, verb(args), err, stderr.String())
}

func verb(args []string) string {
	for args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// stream is feed for output of any size. If read fails, git is stopped.
func (g runner) stream(ctx context.Context, input string, args []string, read func(*bufio.Reader) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := g.command(running, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return failure(ctx, verb(args), err, "")
	}
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	if readErr != nil && !errors.Is(readErr, io.EOF) && !errors.Is(readErr, io.ErrUnexpectedEOF) {
		stop()
		_ = cmd.Wait() // we have just killed it
		return readErr
	}
	err = cmp.Or(cmd.Wait(), readErr) // if git stopped early, it says why
	return failure(ctx, verb(args), err, stderr.String())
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
	if len(names) == 0 {
		return nil
	}
	args := []string{"cat-file", "--batch=%(objectsize)", "--buffer"}
	return g.unattended().stream(ctx, strings.Join(names, "\n")+"\n", args, func(batch *bufio.Reader) error {
		for i := range names {
			content, err := readObject(batch, limit)
			if err == nil {
				err = visit(i, content)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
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
