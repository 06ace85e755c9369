package settings

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

type config map[string]string

func (c config) Get(key string) string { return c[key] }

func read[T any](s Setting[T]) func(typed string) (any, error) {
	return func(typed string) (any, error) { return s.Read(config{s.Name: typed}) }
}

func TestRead(t *testing.T) {
	daysKept := func(typed string) (any, error) {
		before, err := Retention.Read(config{Retention.Name: typed})
		if before.Unix() == 0 {
			return "all", err
		}
		return int(time.Since(before).Hours() / 24), err
	}
	defaultFit := Calibration{26.7, -7.8}
	for _, tt := range []struct {
		read  func(string) (any, error)
		typed string
		want  any
		wrong bool
	}{
		{read(Budget), "", 1000, false},
		{read(Budget), " 1500 ", 1500, false},
		{read(Budget), "0", 1000, true},
		{read(Budget), "1.5", 1000, true},
		{read(MaxDollars), "$0.50", 0.5, false},
		{read(MaxDollars), "0", 0.0, false},
		{read(MaxDollars), "-1", 2.0, true},
		{read(MaxDollars), "NaN", 2.0, true},
		{read(MaxDollars), "Inf", 2.0, true},
		{read(CompileAfter), "25", 25.0, false},
		{read(Embeddings), "", "", false},
		{read(Embeddings), "https://example.com/v1", "https://example.com/v1", false},
		{read(Embeddings), "localhost:11434", "", true},
		{read(EmbeddingsCalibration), "20, -10", Calibration{20, -10}, false},
		{read(EmbeddingsCalibration), "20", defaultFit, true},
		{read(EmbeddingsCalibration), "-20 10", defaultFit, true},
		{read(EmbeddingsCalibration), "20 NaN", defaultFit, true},
		{daysKept, "", 90, false},
		{daysKept, "30", 30, false},
		{daysKept, "2 weeks", 14, false},
		{daysKept, "Never", "all", false},
		{daysKept, "0", 90, true},
		{daysKept, "2999-01-01", 90, true},
		{daysKept, "3 fortnights", 90, true},
	} {
		if got, err := tt.read(tt.typed); got != tt.want || (err != nil) != tt.wrong {
			t.Errorf("%q is read as %v with the error %v; want %v, and an error: %v", tt.typed, got, err, tt.want, tt.wrong)
		}
	}
}

func TestSwitches(t *testing.T) {
	for _, tt := range []struct {
		s     Switch
		typed string
		want  bool
	}{
		{AutoPush, "", false},
		{AutoPush, "Yes", true},
		{AutoPush, "ture", false},
		{Ways, "", true},
		{Ways, "off", false},
		{Ways, "flase", false},
	} {
		if got := tt.s.On(config{tt.s.Name: tt.typed}); got != tt.want {
			t.Errorf("%s = %q is %v", tt.s.Name, tt.typed, got)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, tt := range []struct {
		row         Row
		typed, want string
	}{
		{AutoPush.row(), "NO", ""},
		{AutoPush.row(), "ture", `know.autoPush is "ture", but must be true or false`},
		{CompileAfter.row(), "24", ""},
		{CompileAfter.row(), "25", `know.compileAfter is "25", but must be an hour from 0 to 24`},
		{Model.row(), "anything", ""},
	} {
		got := ""
		if wrong := tt.row.Check(config{tt.row.Name: tt.typed}); wrong != nil {
			got = wrong.Problem()
		}
		if got != tt.want {
			t.Errorf("%s = %q: got %q, want %q", tt.row.Name, tt.typed, got, tt.want)
		}
	}
	for _, row := range All() {
		if wrong := row.Check(config{}); wrong != nil {
			t.Errorf("the default: %v", wrong)
		}
	}
}

var rewriteDocs = flag.Bool("update", false, "write the table in docs/settings.md again")

func TestSettingsPage(t *testing.T) {
	const path = "../../docs/settings.md"
	const heading = "| Key | Takes | Default | Meaning |\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	table.WriteString(heading + "|---|---|---|---|\n")
	for _, row := range All() {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", row.Name, row.Wants, row.Default, row.About)
	}
	written := regexp.MustCompile(regexp.QuoteMeta(heading) + `(\|.*\n)*`).FindString(string(page))
	switch {
	case written == "":
		t.Error("docs/settings.md has no table of settings")
	case *rewriteDocs:
		if err := os.WriteFile(path, []byte(strings.Replace(string(page), written, table.String(), 1)), 0o644); err != nil {
			t.Fatal(err)
		}
	case written != table.String():
		t.Error("docs/settings.md is out of date; run `make docs`")
	}
}
