package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

var question = Request{System: "Be brief.", Prompt: "/compact, with DB_PASSWORD=hunter2hunter2", MaxDollars: 0.5,
	Schema: json.RawMessage(`{"type":"object","required":["title"]}`)}

// fakeClaude puts a shell script on a PATH of its own, and returns the directory that it may write to.
func fakeClaude(t *testing.T, script string, timeout time.Duration) (*Model, string) {
	w := scratch.Isolate(t, t.TempDir())
	w.Adopt(t.Setenv)
	w.Check(os.WriteFile(filepath.Join(w.Bin, "claude"), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	model, err := Claude("", timeout)
	w.Check(err)
	return model, w.Home
}

func recorded(t *testing.T, name string) string {
	path, err := filepath.Abs("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return "cat '" + path + "'"
}

func check(t *testing.T, reply Reply, err error, want string, badReply bool) {
	t.Helper()
	got := string(reply.JSON)
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) || (err == nil) != strings.HasPrefix(want, "{") || errors.Is(err, ErrBadReply) != badReply {
		t.Errorf("got %q (bad reply: %t), want %q (%t)", got, errors.Is(err, ErrBadReply), want, badReply)
	}
}

// The files in testdata are what Claude Code 2.1.358 printed, without the fields that do not matter here.
func TestClaudeResults(t *testing.T) {
	for _, c := range []struct {
		script, want string
		badReply     bool
		dollars      float64
	}{
		{recorded(t, "success"), `{"title":"t"}`, false, 3.125e-05},
		{"echo Welcome; " + recorded(t, "success"), `{"title":"t"}`, false, 3.125e-05},
		{`echo '[{"type":"system"},'; ` + recorded(t, "success") + "; echo ]", `{"title":"t"}`, false, 3.125e-05},
		{recorded(t, "error-401") + "; exit 1", "401 mock error); run `claude` and log in", false, 0},
		{recorded(t, "error-429") + "; exit 1", "HTTP 429", false, 0},
		{recorded(t, "error-500") + "; exit 1", "HTTP 500", false, 0},
		{recorded(t, "budget-exhausted") + "; exit 1", "Reached maximum budget", false, 3.125e-05},
		{recorded(t, "no-structured-output"), `not the JSON that was asked for: "plain"`, true, 6.25e-05},
		{recorded(t, "schema-retries-exhausted") + "; exit 1", "after 5 attempts", true, 0.00015625},
		{"echo 'unknown option --safe-mode' >&2; exit 1", "unknown option --safe-mode", false, 0},
	} {
		t.Run(c.want, func(t *testing.T) {
			model, _ := fakeClaude(t, c.script, time.Minute)
			reply, err := model.Ask(t.Context(), question)
			if check(t, reply, err, c.want, c.badReply); reply.Dollars != c.dollars {
				t.Errorf("it cost %g, want %g", reply.Dollars, c.dollars)
			}
		})
	}
}

func TestClaudeRunsWithEveryPrecaution(t *testing.T) {
	model, home := fakeClaude(t, `{ printf '[%s]' "$@"; echo; env; ls -A; echo INPUT; cat; } > "$HOME/seen"; `+recorded(t, "success"), time.Minute)
	t.Setenv("CLAUDE_CODE_SESSION_ID", "parent")
	if _, err := model.Ask(t.Context(), question); err != nil {
		t.Fatal(err)
	}
	seen, _ := os.ReadFile(home + "/seen")
	for _, want := range []string{"[--safe-mode][--tools][][--no-session-persistence]", "[--max-budget-usd][0.5]",
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=1", "KNOW_DISABLE=1", "DB_PASSWORD=[REDACTED]"} {
		if !strings.Contains(string(seen), want) {
			t.Errorf("%q is missing from:\n%s", want, seen)
		}
	}
	for _, unwanted := range []string{"CLAUDE_CODE_SESSION_ID", "INPUT\n/", "llm_test.go"} {
		if strings.Contains(string(seen), unwanted) {
			t.Errorf("%q should not be in:\n%s", unwanted, seen)
		}
	}
}

func TestClaudeTimesOut(t *testing.T) {
	model, _ := fakeClaude(t, "sleep 600", 200*time.Millisecond)
	reply, err := model.Ask(t.Context(), question)
	check(t, reply, err, "no answer within 200ms", false)
}

// The child holds a pipe open, so the pipe tells when it has started and when it has gone.
func TestGivingUpEndsClaudesChildrenToo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := exec.Command("mkfifo", path).Run(); err != nil {
		t.Fatal(err)
	}
	model, _ := fakeClaude(t, "sleep 90 > '"+path+"' & wait", time.Hour)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	var asking sync.WaitGroup
	defer asking.Wait()
	asking.Go(func() { _, _ = model.Ask(ctx, question) })
	pipe, err := os.Open(path)
	giveUp()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = pipe.Close() }()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute)) // not every system can, and only a failure needs it
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("a child outlived the call: %v", err)
	}
}

func TestEndpoint(t *testing.T) {
	message := func(fields string) string { return `200 {"choices":[{"message":{` + fields + `}}]}` }
	say := func(content string) string { return message(fmt.Sprintf(`"content":%q`, content)) }
	for _, c := range []struct {
		replies  []string // each a status and a body
		want     string
		badReply bool
	}{
		{[]string{say(`{"title":"t"}`)}, `{"title":"t"}`, false},
		{[]string{say("<think>{\"title\":\"no\"}</think>Use {braces}:\n```json\n{\"title\":\"t\"}\n```")}, `{"title":"t"}`, false},
		{[]string{say("Certainly! Here it is.")}, "not the JSON", true},
		{[]string{say(`{"name":{"title":"t"}}`)}, `has no field "title"`, true},
		{[]string{`200 {"choices":[{"finish_reason":"length"}],"usage":{"prompt_tokens":90,"completion_tokens":900}}`}, "ran on for 900 tokens", true},
		{[]string{message(`"content":"","reasoning_content":"{\"title\":\"t\"}"`)}, `{"title":"t"}`, false},
		{[]string{message(`"content":null,"reasoning":"First {\"title\":\"no\"}, or {\"title\":\"t\"}."`)}, `{"title":"t"}`, false},
		{[]string{message(`"content":"Sorry.","reasoning":"{\"title\":\"a draft\"}"`)}, "not the JSON", true},
		{[]string{message(`"content":[{"type":"reasoning","text":"{\"title\":\"no\"}"},{"type":"thinking","thinking":[]},` +
			`{"type":"text","text":"{\"title\":"},"\"t\"}"]`)}, `{"title":"t"}`, false},
		{[]string{message(`"content":{"title":"t"}`)}, `{"title":"t"}`, false},
		{[]string{message(`"content":null,"refusal":"I cannot"`)}, `it refused: "I cannot"`, true},
		{[]string{`200 {"choices":[{"finish_reason":"length"}]}`}, "the server's limit on replies", false},
		{[]string{message(`"content":7`)}, "not the JSON", true},
		{[]string{`200 <html>`}, "not a chat completion", false},
		{[]string{`401 {"error":{"message":"bad key"}}`}, "HTTP 401 (bad key); put the endpoint's key in KNOW_API_KEY", false},
		{[]string{"429 busy", say(`{"title":"t"}`)}, `{"title":"t"}`, false},
		{[]string{"500 down", "500 still down"}, "HTTP 500 (still down)", false},
		{[]string{"400 response_format is unknown", say(`{"title":"t"}`)}, `{"title":"t"}`, false},
		{[]string{"307 moved"}, "HTTP 307", false},
	} {
		t.Run(c.want, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer key" || strings.Contains(string(body), "hunter2") || len(c.replies) == 0 {
					t.Errorf("unexpected request to %s: %s", r.URL, body)
					return
				}
				var status int
				_, _ = fmt.Sscan(c.replies[0], &status)
				w.Header().Set("Retry-After", "0")
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
				_, _ = io.WriteString(w, c.replies[0][4:])
				c.replies = c.replies[1:]
			}))
			defer server.Close()
			model, err := Endpoint(server.URL, "small", "key", time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			reply, err := model.Ask(t.Context(), question)
			check(t, reply, err, c.want, c.badReply)
		})
	}
}

func FuzzObjectIn(f *testing.F) {
	for _, seed := range []string{`{"title":1}`, `a {b} {"title":"}"} c`, `{"title":`, "</think>{", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		object, err := objectIn(text, question.Schema)
		if err == nil && (!json.Valid(object) || !strings.Contains(text, string(object))) || err != nil && !errors.Is(err, ErrBadReply) {
			t.Errorf("%q gave %q, %v", text, object, err)
		}
	})
}
