package knowhook

import (
	"slices"
	"testing"
)

func FuzzFiles(f *testing.F) {
	f.Add(`[{"id": "D1", "description": " Use JWT ", "status": "Superseded", "timestamp": "2026-05-06T07:08:09.123456"}]`)
	f.Add(`[{"status": "maybe"}]`)
	f.Add(`{"started_at": "2026-05-06", "files_touched": [{"path": "a.py"}]}`)
	f.Add(`{"trigger": "manual"}`)
	f.Add("[\n{")
	f.Fuzz(func(t *testing.T, text string) {
		decisions, _ := Decisions(text)
		for _, d := range decisions {
			if !slices.Contains([]string{Active, Superseded, Rejected}, d.Status) {
				t.Errorf("%q gave the status %q", text, d.Status)
			}
		}
		if snapshot, err := ReadSnapshot(text); err == nil && snapshot.Timestamp.IsZero() {
			t.Errorf("%q gave a snapshot with no time", text)
		}
	})
}
