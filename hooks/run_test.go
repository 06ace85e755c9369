package hooks

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestGuardTurnsAPanicIntoAnError(t *testing.T) {
	_, err := guard(time.Minute, func(context.Context) (string, error) { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "panic: boom") {
		t.Errorf("got %v", err)
	}
}

func TestGuardLeavesWorkThatIgnoresItsDeadline(t *testing.T) {
	_, err := guard(time.Millisecond, func(context.Context) (string, error) {
		<-t.Context().Done()
		return "", nil
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

// A string may be cut anywhere, even in the middle of an escape, and must stay JSON.
func FuzzShortenedPayload(f *testing.F) {
	for shift := range 8 {
		f.Add("\x01\"\\é😀", uint8(shift))
	}
	f.Fuzz(func(t *testing.T, unit string, shift uint8) {
		long := strings.Repeat("x", maxStringBytes-int(shift)) + strings.Repeat(unit, 5) + strings.Repeat("y", 1000)
		doc, _ := json.Marshal([]string{long, "after"})
		short, err := readShortened(bufio.NewReader(strings.NewReader(string(doc))))
		var got []string
		if err != nil || json.Unmarshal(short, &got) != nil || got[1] != "after" || len(short) > maxStringBytes+100 {
			t.Errorf("got %d bytes that end in %q, %v", len(short), short[max(0, len(short)-40):], err)
		}
	})
}
