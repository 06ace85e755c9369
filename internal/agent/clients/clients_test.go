package clients

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/agent"
)

// recorded returns what the clients that are not the default really wrote, by the file's path.
func recorded(t testing.TB, pattern string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	for _, client := range All()[1:] {
		paths, _ := filepath.Glob(filepath.Join("../../../cmd/git-know/testdata", client.Name, pattern))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files[path] = data
		}
	}
	if len(files) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return files
}

func clientOf(path string) agent.Client { return Named(filepath.Base(filepath.Dir(path))) }

func outline(t *testing.T, client agent.Client, cursor *agent.Cursor) (lines []string) {
	t.Helper()
	for e, err := range client.Transcripts.Read(t.Context(), cursor, agent.Wanted{Replies: true}) {
		switch {
		case err != nil:
			t.Fatal(err)
		case e.Message != nil:
			lines = append(lines, fmt.Sprintf("user %s after %q", e.Message.Text, e.Message.Before()))
		case e.Call != nil:
			lines = append(lines, fmt.Sprint("call ", e.Call.Tool, e.Call.Outcome, e.Call.Paths, e.Call.Command, e.Call.Plan))
		default:
			lines = append(lines, e.Reply+e.Summary)
		}
	}
	return lines
}

func TestAPlanOfCodexFollowsItsApproval(t *testing.T) {
	got := outline(t, Named("codex"), &agent.Cursor{Path: "../../../cmd/git-know/testdata/codex/plan.jsonl"})
	want := []string{`user Implement the plan. after "So:"`, fmt.Sprint("call ", agent.Propose, agent.Succeeded, []string{}, "# Plan\nUse SQLite."), "ok"}
	if !slices.Equal(got[len(got)-len(want):], want) {
		t.Errorf("got %q", got)
	}
}

func endsInACompaction(data []byte) bool {
	whole := data[:bytes.LastIndexByte(data, '\n')+1]
	return bytes.LastIndex(whole, []byte("MOCK-SUMMARY")) > bytes.LastIndex(whole, []byte(`{"$`))
}

func TestReadingATranscriptInPiecesGivesTheSame(t *testing.T) {
	for path, data := range recorded(t, "*.jsonl") {
		client := clientOf(path)
		whole := outline(t, client, &agent.Cursor{Path: path})
		cursor := &agent.Cursor{Path: filepath.Join(t.TempDir(), "growing.jsonl")}
		var pieces []string
		for size := 0; size < len(data); {
			size = min(size+999, len(data))
			if client.Name == "gemini" && endsInACompaction(data[:size]) { // which it writes all at once
				continue
			}
			if err := os.WriteFile(cursor.Path, data[:size], 0o600); err != nil {
				t.Fatal(err)
			}
			pieces = append(pieces, outline(t, client, cursor)...)
		}
		if len(whole) == 0 || !slices.Equal(pieces, whole) || cursor.Unread > 0 {
			t.Errorf("%s: got %q, want %q", path, pieces, whole)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for path, payload := range recorded(f, "*.json") {
		event, _, _ := strings.Cut(filepath.Base(path), ".")
		f.Add(event, payload)
	}
	f.Setenv("COPILOT_HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, event string, payload []byte) {
		for _, client := range All() {
			e, _ := client.Decode(agent.Input{Event: event, Payload: payload, Getenv: func(string) string { return "" }})
			if slices.Contains(e.Call.Paths, "") {
				t.Errorf("%s: got %+v", client.Name, e.Call)
			}
		}
	})
}

func FuzzTranscript(f *testing.F) {
	for _, data := range recorded(f, "*.jsonl") {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "transcript.jsonl")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, client := range All() {
			if client.Transcripts.Extent != nil { // its transcripts are no files
				continue
			}
			cursor := &agent.Cursor{Path: path}
			if outline(t, client, cursor); cursor.Offset > int64(len(data)) {
				t.Errorf("%s: read %d bytes of %d", client.Name, cursor.Offset, len(data))
			}
		}
	})
}
