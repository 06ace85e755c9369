package mcp

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestALongReplyIsCutBetweenLinesAndSaysSo(t *testing.T) {
	var r reply
	for range 1000 {
		_, _ = r.Write([]byte(strings.Repeat("x", 99) + "\n"))
	}
	lines := strings.Split(r.String(), "\n")
	if note, last := lines[len(lines)-1], lines[len(lines)-2]; len(lines) != 200 || len(last) != 99 || note != "[801 lines left out; ask for less]" {
		t.Errorf("got %d lines, ending in %q and %q", len(lines), last, note)
	}
}

func FuzzReplyIsBoundedText(f *testing.F) {
	f.Add("short\n", uint16(1))
	f.Add("語", uint16(9000))
	f.Add("\xff", uint16(maxReply))
	f.Add("\x1b[31mred\n", uint16(5000))
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		var r reply
		for range times {
			_, _ = r.Write([]byte(piece))
		}
		if text := r.String(); len(text) > maxReply || !utf8.ValidString(text) || strings.Contains(text, "\x1b") {
			t.Errorf("the reply has %d bytes, and starts %.40q", len(text), text)
		}
	})
}
