package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/child"
	"github.com/git-know/git-know/internal/httpjson"
	"github.com/git-know/git-know/internal/safefile"
)

// ErrNoClaude means that Claude Code is not installed where it can be found.
var ErrNoClaude = errors.New("`claude` is not on PATH")

// Claude returns the Claude Code that is on PATH, run headless with the user's
// own login. The name is one that its --model takes.
func Claude(name string, timeout time.Duration) (*Model, error) {
	program, err := exec.LookPath("claude")
	if err != nil {
		return nil, ErrNoClaude
	}
	name = cmp.Or(name, "haiku")
	return &Model{Name: "claude (" + name + ")", Timeout: timeout, send: func(ctx context.Context, req Request) (string, float64, error) {
		return runClaude(ctx, program, name, req)
	}}, nil
}

func runClaude(ctx context.Context, program, name string, req Request) (string, float64, error) {
	// In an empty directory it has no repository to describe to the model.
	dir, err := os.MkdirTemp("", "git-know-model-")
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears what is left
	// --safe-mode keeps out hooks, CLAUDE.md and MCP servers. So does --bare, but that ignores a subscription's login.
	args := []string{"-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--model", name, "--output-format", "json"}
	instructions := []string{"--system-prompt", req.System, "--json-schema", string(req.Schema)}
	if child.IsBatch(program) {
		if instructions, err = forBatch(dir, req); err != nil {
			return "", 0, err
		}
	}
	args = append(args, instructions...)
	if req.MaxDollars > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(req.MaxDollars, 'f', -1, 64))
	}
	var stdout, stderr bytes.Buffer
	cmd := child.Command(ctx, program, args...)
	// The first line keeps a prompt that starts with a slash from running as a command.
	cmd.Stdin = strings.NewReader("Here is the material.\n\n" + req.Prompt)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, childEnvironment(), &stdout, &stderr, time.Second
	child.KillAsGroup(cmd)
	runErr := cmd.Run()
	result, found := resultIn(stdout.Bytes())
	if !found {
		said := cmp.Or(httpjson.Brief(stderr.String()), httpjson.Brief(stdout.String()), "nothing")
		return "", 0, fmt.Errorf("it gave no result (%w) and said %q; check that `claude -p hello` works and is up to date", cmp.Or(runErr, errors.New("exit status 0")), said)
	}
	text, err := result.answer()
	return text, result.Dollars, err
}

// forBatch returns the system prompt and the schema as arguments that can pass through npm's claude.cmd.
func forBatch(dir string, req Request) (args []string, err error) {
	const promptFile = "system-prompt.txt"
	if err := safefile.Write(filepath.Join(dir, promptFile), []byte(req.System), safefile.Private); err != nil {
		return nil, fmt.Errorf("writing the system prompt: %w", err)
	}
	var oneLine bytes.Buffer
	if err := json.Compact(&oneLine, req.Schema); err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	schema := oneLine.String()
	for _, special := range child.BatchSpecials { // JSON has these only in its strings
		schema = strings.ReplaceAll(schema, string(special), fmt.Sprintf(`\u%04x`, special))
	}
	return []string{"--system-prompt-file", promptFile, "--json-schema", schema}, nil
}

// childEnvironment is ours, without what ties a process to the session or the repository that started it.
func childEnvironment() []string {
	parents := []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT",
		"CLAUDE_CODE_SSE_PORT", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "GIT_DIR", "GIT_WORK_TREE"}
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(parents, name)
	}),
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or @path in a prompt sends that file, even with no tools
		"CLAUDE_CODE_MAX_RETRIES=1",         // or a refused key takes 11 requests and 3 minutes
		"KNOW_DISABLE=1",                    // hooks in managed settings run even in safe mode
	)
}

// A claudeResult is what --output-format json prints.
type claudeResult struct {
	Type, Subtype, Result string
	IsError               bool            `json:"is_error"`
	Structured            json.RawMessage `json:"structured_output"`
	Dollars               float64         `json:"total_cost_usd"`
	Status                int             `json:"api_error_status"`
	Errors                []string
}

// resultIn allows for a wrapper script's greeting, and for the verbose setting, which prints every message in a list.
func resultIn(stdout []byte) (claudeResult, bool) {
	for _, candidate := range append([][]byte{stdout}, bytes.Split(stdout, []byte("\n"))...) {
		var messages []json.RawMessage
		if json.Unmarshal(candidate, &messages) == nil && len(messages) > 0 {
			candidate = messages[len(messages)-1]
		}
		var result claudeResult
		if json.Unmarshal(candidate, &result) == nil && (result.Type == "result" || result.Subtype != "" && result.Type == "") {
			return result, true
		}
	}
	return claudeResult{}, false
}

// answer goes by is_error, since the subtype of an API error is "success".
func (r claudeResult) answer() (string, error) {
	message := cmp.Or(r.Result, strings.Join(r.Errors, "; "), r.Subtype)
	switch {
	case r.IsError && r.Status != 0:
		return "", statusError(r.Status, message, "run `claude` and log in")
	case r.Subtype == "error_max_structured_output_retries":
		return "", fmt.Errorf("%w: %s", ErrBadReply, httpjson.Brief(message))
	case r.IsError && saysTooLong().MatchString(message):
		return "", fmt.Errorf("%w: %s", ErrTooLong, httpjson.Brief(message))
	case r.IsError:
		return "", errors.New(httpjson.Brief(message))
	case len(r.Structured) == 0 || string(r.Structured) == "null": // it answered in prose, which may hold the JSON
		return r.Result, nil
	}
	return string(r.Structured), nil
}
