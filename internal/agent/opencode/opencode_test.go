package opencode

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/git-know/git-know/internal/agent"
)

// recordedSession returns the path of a transcript whose database has had some more SQL.
func recordedSession(t *testing.T, more string) string {
	t.Helper()
	recorded, err := os.ReadFile("../../../cmd/git-know/testdata/opencode/sessions.sql")
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "a #1 100%")
	db, err := sql.Open("sqlite", filepath.Join(filepath.Dir(dir), "opencode.db"))
	if err == nil {
		_, err = db.ExecContext(t.Context(), string(recorded)+more)
		err = errors.Join(err, db.Close(), os.Rename(filepath.Join(filepath.Dir(dir), "opencode.db"), dir))
	}
	if err != nil {
		t.Fatal(err)
	}
	return transcript{dir, "ses_d4bcaee8effeIqhbtC42MRdp01"}.path()
}

const nextTurn = `
	INSERT INTO message VALUES ('msg_x', 'ses_d4bcaee8effeIqhbtC42MRdp01', 1798319800000, '{"role":"assistant","time":{"completed":1}}');
	INSERT INTO part VALUES ('prt_1', 'msg_x', 1, 'not JSON');
	INSERT INTO part VALUES ('prt_2', 'msg_x', 1, '{"type":"tool","tool":"bash","callID":"c1","state":{"status":"error","input":{"command":"rm x"},
		"error":"The user rejected permission to use this specific tool call with the following feedback: Never delete x."}}');`

func TestATranscriptIsReadToItsEnd(t *testing.T) {
	cursor := agent.Cursor{Path: recordedSession(t, nextTurn), SkipCalls: true}
	var said []string
	for e, err := range readTranscript(t.Context(), &cursor, agent.Wanted{}) {
		if err != nil || e.Message == nil {
			t.Fatalf("got %+v, %v", e, err)
		}
		said = append(said, e.Message.Text)
		if rejected := e.Message.Rejected; rejected != nil {
			said = append(said, rejected.Command)
		}
	}
	if !slices.Equal(said, []string{"Change a.txt.", "Never delete x.", "rm x"}) {
		t.Errorf("got %q", said)
	}
	if !Client().Transcripts.Finished(cursor) || cursor.Unread != 1 {
		t.Errorf("the cursor is %+v", cursor)
	}
}

func TestTheEndOfATranscript(t *testing.T) {
	path := recordedSession(t, nextTurn)
	if got := usage(path, false, 1000); got != (agent.Usage{Tokens: 20000, Window: 1000}) {
		t.Errorf("the usage is %+v", got)
	}
	if !sameReply(t.Context(), path, "c1", "c2") || sameReply(t.Context(), path, "call_a4bdddae1c56443f", "c2") {
		t.Error("only a call of the newest reply is in the same reply as the one that runs")
	}
	if _, err := extent(subagentTranscript(path, "ses_gone")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a session that is gone gives %v", err)
	}
}

func TestPlugin(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs Node.js, and a program that is a script")
	}
	dir := t.TempDir()
	source := ownFiles(agent.User, filepath.Join(dir, `it's "a" $& hook`))[0].Text
	if err := os.WriteFile(filepath.Join(dir, "plugin.mjs"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), node, "testdata/plugin.test.mjs")
	cmd.Env = []string{"HOME=" + dir, "PATH=/usr/bin:/bin"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"event":"after","session":"s","call":{"tool":"task","state":{"status":"completed","output":"<task_result>x</task_result>"}}}`))
	f.Add([]byte(`{"event":"after","call":{"tool":"question","state":{"status":"completed","input":{"questions":[{}]},"metadata":{"answers":[["a"],[]]}}}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if e, _ := decode(agent.Input{Payload: payload}); slices.Contains(e.Call.Paths, "") {
			t.Errorf("got %+v", e.Call)
		}
	})
}
