package session

import (
	"strings"
	"testing"
)

func TestFailingFollowsTheLastRunOfEachCheck(t *testing.T) {
	type run struct {
		line, output string
		failed       bool
	}
	broken := run{"go test -v -run Quotes ./export", "--- FAIL: TestQuotes/comma (0.0s)\n--- FAIL: TestQuotes (0.0s)", true}
	const stillBroken = "go test ./export: TestQuotes"
	for name, c := range map[string]struct {
		runs []run
		want string
	}{
		"a failed test":                    {[]run{broken}, stillBroken},
		"passes with other flags":          {[]run{broken, {"CI=1 timeout 60 go test -count=1 ./export/", "", false}}, ""},
		"a wider run passes":               {[]run{broken, {"go test ./...", "", false}}, ""},
		"another package passes":           {[]run{broken, {"go test ./api", "ok", false}}, stillBroken},
		"a pipe's exit code says nothing":  {[]run{broken, {"go test ./export | head -1", "=== RUN", false}}, stillBroken},
		"nor does one after ||":            {[]run{broken, {"go test ./export || true", "", false}}, stillBroken},
		"piped output says that it passed": {[]run{broken, {"go test ./export 2>&1 | tail", "ok  \texport", false}}, ""},
		"piped output says that it failed": {[]run{{"python -m pytest -q | tail", "FAILED t.py::test_a\n1 failed, 3 passed", false}}, "pytest: t.py::test_a"},
		"grep finds nothing":               {[]run{{"go test ./... | grep FAIL", "", true}}, ""},
		"a later command failed":           {[]run{{"go test ./... && git push", "ok  \texport\nrejected", true}}, ""},
		"a build error":                    {[]run{{"cd . && go build ./...", "a.go:3:1: undefined: x", true}}, "go build ./...: a.go:3:1: undefined: x"},
		"a script of a runner":             {[]run{{"npm run lint:css", "", true}}, "npm run lint:css: "},
		"npm test is npm run test":         {[]run{{"npm run test", "", true}, {"npm test -- --silent", "", false}}, ""},
		"a script of the project":          {[]run{{"./scripts/test.sh", "", true}}, "./scripts/test.sh: "},
		"another directory passes":         {[]run{{"cd api && npm test", "", true}, {"cd web && npm test", "", false}}, "npm test: "},
		"the cd failed":                    {[]run{{"cd nope && go test", "bash: cd: nope: No such file", true}}, ""},
		"the first of two failed":          {[]run{{"make lint && make test", "make: *** [Makefile:3: lint] Error 1", true}, {"make test", "", false}}, "make lint: "},
		"a flag's secret":                  {[]run{{"pytest --password Zk29Lmq81xx tests", "", true}}, "pytest tests: "},
		"not checks": {[]run{{"test -f x", "", true}, {"npm ci", "", true}, {"go run ./test", "", true}, {"make deploy", "", true},
			{`git commit -m "go test && make"`, "FAIL", true}, {"go test 'unclosed", "", true}}, ""},
	} {
		var events []Event
		for _, r := range c.runs {
			command := &Command{Line: r.line}
			command.Passed, command.Broke = judge(r.line, r.output, r.failed, func(cd string) string { return cd })
			events = append(events, Event{Ran: command})
		}
		var got []string
		for _, f := range (Activity{}).Fold(events).Failing {
			got = append(got, f.Checks[0].String()+": "+f.Detail)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
