package plain

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"90m": "03-14 10:30", "2.hours.ago": "03-14 10:00", "a week ago": "03-07 12:00", "1 month ago": "02-14 12:00",
		"Yesterday": "03-13 12:00", "2026-01-02": "01-02 00:00", "banana": "", "01/02/2026": "",
	} {
		if when, ok := ParseTime(text, now); ok != (want != "") || ok && when.Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v; want %q", text, when, ok, want)
		}
	}
}
