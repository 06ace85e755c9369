package session

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/git-know/git-know/internal/redact"
)

func FuzzTranscript(f *testing.F) {
	f.Add(user("keep it short"))
	f.Add(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"go test ./... | tail"}}],"usage":{"input_tokens":5}}}` + "\n" +
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"--- FAIL: TestA"}]}}` + "\n")
	f.Add(`{"type":"attachment","attachment":{"type":"queued_command","prompt":"and the tests"}}` + "\n{\"type\":")
	f.Add(`{"type":"user","message":{"content":[{"type":"text","text":7},null]},"toolUseResult":"x"}` + "\n")
	f.Fuzz(func(t *testing.T, transcript string) {
		session := newFixture(t)
		session.Check(os.WriteFile(session.transcript, []byte(transcript), 0o600))
		session.journal.Usage()
		first := session.fold(Activity{})
		for _, said := range first.Said {
			if redact.Text(said.Text) != said.Text {
				t.Errorf("%q was kept with a secret", said.Text)
			}
		}
		once, _ := json.Marshal(first)
		if twice, _ := json.Marshal(session.fold(Activity{})); string(once) != string(twice) {
			t.Errorf("a second read changed\n%s\nto\n%s", once, twice)
		}
	})
}
