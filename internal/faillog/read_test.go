package faillog

import (
	"strings"
	"testing"
	"time"
)

func FuzzParse(f *testing.F) {
	f.Add("2026-03-14T09:30:00Z PreCompact: git status: failed\n")
	f.Add("2026-03-14T09:30:00Z worker: gave up\r\n")
	f.Add("half a li")
	f.Fuzz(func(t *testing.T, line string) {
		failure, ok := parse(line)
		if ok && !strings.Contains(line, failure.Source+": "+failure.Text) {
			t.Errorf("%q became %+v", line, failure)
		}
		if strings.HasPrefix(line, "2026-03-14T09:30:00Z worker: g") && (!ok || failure.Source != "worker" || failure.Time.Format(time.Kitchen) != "9:30AM") {
			t.Errorf("%q became %+v, %v", line, failure, ok)
		}
	})
}
