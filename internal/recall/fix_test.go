package recall

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/turn"
)

// stepsOf reads "edit PATH", "LINE => ERROR" for a command that failed, and "LINE" for one that passed.
func stepsOf(story ...string) (steps []turn.Step) {
	for _, told := range story {
		line, problem, failed := strings.Cut(told, " => ")
		step := turn.Step{Ran: &turn.Run{Line: line, Outcome: turn.Passed}}
		if path, isEdit := strings.CutPrefix(told, "edit "); isEdit {
			step = turn.Step{Edit: &turn.Edit{Path: path}}
		} else if failed {
			step.Ran = &turn.Run{Line: line, Outcome: turn.Failed, Errors: []string{problem}}
		}
		steps = append(steps, step)
	}
	return steps
}

func summary(fix Fix) string {
	var parts []string
	for _, s := range fix.Steps {
		parts = append(parts, change{Step: s}.subject())
	}
	if fix.Passed != "" {
		parts = append(parts, "as "+fix.Passed)
	}
	return strings.Join(parts, ", ")
}

const (
	stale   = "make test => the schema cache is stale"
	compile = "go test ./x => x/a.go:3:1: undefined: Total"
)

func TestWhatIsToldOfAFix(t *testing.T) {
	for name, c := range map[string]struct{ story, want string }{
		"a command":              {stale + " / ls -l | head / git status / go vet / make clean / make test -s | tail", "make clean"},
		"a wider check":          {"go test ./x => the cache is stale / go clean -cache / go test ./...", "go clean -cache"},
		"in the same line":       {stale + " / make clean && make test", "as make clean && make test"},
		"a variable":             {stale + " / FRESH=1 make test", "as FRESH=1 make test"},
		"a flag":                 {"npm install => peer conflict / npm install --legacy-peer-deps", "as npm install --legacy-peer-deps"},
		"another port":           {"serve --port 80 => address in use / serve --port 81", "as serve --port 81"},
		"a script":               {"./a.sh => a.sh is locked / chmod +x a.sh / ./a.sh", "chmod +x a.sh"},
		"a config file":          {compile + " / edit go.work / edit README.md / edit go.work / go test ./x", "go.work"},
		"one by the shell":       {compile + " / echo A=1 >> .env / go test ./x", "echo A=1 >> .env"},
		"generated code":         {compile + " / go generate ./... / go test ./x", "go generate ./..."},
		"code that is not named": {"./serve => the schema cache is stale / edit db/load.go / ./serve", "db/load.go"},
		"an unknown flag":        {"gh pr diff 8 --stat => unknown flag: --stat / gh pr view 8 / gh pr diff 8 | head", "as gh pr diff 8 | head"},
		"another program":        {"python a.py => bash: python: command not found / python3 a.py", "as python3 a.py"},
		"another launcher":       {"python -m pytest => zsh: command not found: python / uv run pytest", "as uv run pytest"},
		"no wrapper":             {"wrap bun test => error: unrecognized subcommand 'bun' / bun test", "as bun test"},
		"the program itself":     {"buf build => buf: command not found / brew install buf / buf build", "brew install buf"},
		"not a correction":       {"python a.py => bash: python: command not found / cat a.py", ""},
		"code, for a test":       {stale + " / edit db/load.go / make test", ""},
		"with the work aside":    {stale + " / git stash && make test --filter=a && git stash pop", ""},
		"not what failed":        {stale + " / make purge => no rule / make clean / make test", "make clean"},
		"not the work after":     {stale + " / make clean / make test => a.go:3: got left / edit a.go / make test", "make clean"},
		"never fixed":            {stale + " / make clean", ""},
		"another check":          {stale + " / make clean / make lint", ""},
		"a narrower check":       {"go test ./... => the cache is stale / go clean -cache / go test ./x", ""},
		"a plain retry":          {stale + " / sleep 5 / cat log / make test -v", ""},
		"a dropped flag":         {"go test -race => data race in Total / go test", ""},
		"an override":            {"git commit -m x => hook says no / git commit --no-verify -m x", ""},
		"what did not help":      {stale + " / make clean / " + stale + " / make test", ""},
		"work in progress":       {compile + " / edit x/b.go / go test ./x", ""},
		"and formatted":          {compile + " / edit x/b.go / gofmt -w . / go test ./x", ""},
		"and a new dependency":   {compile + " / edit x/a.go / go mod tidy / go test ./x", ""},
		"by sed":                 {compile + " / sed -i s/a/b/ x/b.go / go test ./x", ""},
		"by a here-document":     {compile + " / cat > x/b.go <<EOF … / go test ./x", ""},
		"test data":              {compile + " / edit x/testdata/want.json / go test ./x", ""},
		"the script itself":      {"./a.sh => bad substitution / edit a.sh / ./a.sh", ""},
		"many changes":           {stale + " / edit a.c / edit b.c / edit c.c / edit d.c / edit e.c / make clean / make test", ""},
		"a long stretch":         {stale + strings.Repeat(" / ls", maxFixSpan) + " / make clean / make test", ""},
		"only looking":           {"cat a => a is locked / chmod +r a / cat a", ""},
	} {
		steps := stepsOf(strings.Split(c.story, " / ")...)
		got := ""
		if fix, found := fixIn(*steps[0].Ran, steps[1:]); found {
			got = summary(fix)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnErrorBehindAPipeIsNoPass(t *testing.T) {
	steps := stepsOf("./sync => the token is stale", "./login", "./sync | tail")
	steps[2].Ran.Errors = []string{"Error: the token is stale"}
	if fix, found := fixIn(*steps[0].Ran, steps[1:]); found {
		t.Errorf("got %q", summary(fix))
	}
}

// addTurns gives a session one turn for each story. Their keys are the session's name and a number from 0.
func (f fixture) addTurns(session string, start time.Time, stories ...string) {
	for i, story := range stories {
		detail, err := json.Marshal(turn.Detail{Opens: true, Steps: stepsOf(strings.Split(story, " / ")...)})
		f.Check(err)
		f.add(gitstore.Record{
			Kind: gitstore.Turn, Key: fmt.Sprint(session, i), Session: session, Time: start.Add(time.Duration(i) * time.Minute),
			Text: "work", Detail: detail,
		})
	}
}

func TestFixFor(t *testing.T) {
	f := newFixture(t)
	expect := func(want string) {
		t.Helper()
		fix, err := f.FixFor(t.Context(), stepsOf(stale)[0].Ran.Signature(), func(Fix) bool { return false })
		f.Check(err)
		got := ""
		if fix != nil {
			got = fix.Session + ": " + summary(*fix)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	forget := func(key string) { f.add(gitstore.Record{Kind: gitstore.Turn, Replaces: []gitstore.ID{f.ids[key]}}) }
	day := func(n int) time.Time { return time.Date(2025, 3, n, 9, 0, 0, 0, time.UTC) }

	f.addTurns("distant", day(1), stale, "ls", "ls", "ls", "make purge / make test")
	expect("")
	f.addTurns("old", day(2), stale+" / make purge / make test")
	f.addTurns("new", day(3), stale, "make clean", "edit make.toml / make test")
	f.addTurns("unfixed", day(4), stale)
	expect("new: make clean, make.toml")
	forget("new1")
	expect("old: make purge")
	forget("old0")
	expect("")
}

func TestLessonsQuoting(t *testing.T) {
	lesson := func(key, words string) gitstore.Record {
		return gitstore.Record{Kind: gitstore.Lesson, Key: key, Text: words, Global: true}
	}
	f := newFixture(t,
		lesson("port", `"Address already in use" means that the old server is still up`),
		lesson("yaml", "No module named 'yaml' comes from the system's Python, which has only requests"),
		lesson("zlib", "If make says zlib cache is corrupt, clean it"),
		lesson("words", "The cache of zlib is never corrupt for long, and tests failed once"),
	)
	for line, want := range map[string]string{
		"Error: listen EADDRINUSE: address already in use :::3000": "port",
		"ModuleNotFoundError: No module named 'yaml'":              "yaml",
		"ModuleNotFoundError: No module named 'requests'":          "",
		"fatal: zlib cache is corrupt at /tmp/x (code 7)":          "zlib",
		"3 tests failed": "",
	} {
		if got := f.keys(f.LessonsQuoting(t.Context(), []string{line})); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
