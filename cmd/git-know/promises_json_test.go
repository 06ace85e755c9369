package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/manual"
)

// A jsonTour runs commands with --json, and notes the fields that they print.
type jsonTour struct {
	*scratch.World
	t      *testing.T
	fields []string
}

// run takes the words that name an output, such as "show ID", and then any arguments. It returns the id printed.
// The exit status does not matter, since lint and doctor fail when they have the most to print.
func (j *jsonTour) run(command string, args ...string) (id string) {
	j.t.Helper()
	words := strings.Fields(strings.TrimSuffix(command, " ID"))
	cmd := j.Command("git-know", slices.Concat(words, args, []string{"--json"})...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	var value any
	if json.NewDecoder(bytes.NewReader(out)).Decode(&value) != nil {
		j.t.Fatalf("%s %q printed no JSON (%v): %s%s", command, args, err, out, &stderr)
	}
	j.fields = append(j.fields, describeJSON(command+": ", value)...)
	object, _ := value.(map[string]any)
	id, _ = object["id"].(string)
	return id
}

func TestPromisedJSON(t *testing.T) {
	team := newTeam(t)
	j := &jsonTour{World: team.World, t: t}
	j.records()
	j.history()
	j.code()
	j.knowledge()
	j.ways()
	j.sharing(team)
	j.erasing()
	j.setUp()
	keepsPromises(t, "json", j.fields)

	withoutJSON := regexp.MustCompile(`^(completion|deinit|edit|help|hook|mcp|claude uninstall)$`)
	for _, cmd := range manual.Commands(commandTree()) {
		name := strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), "git know"))
		toured := slices.ContainsFunc(j.fields, func(field string) bool { return strings.HasPrefix(field, name) })
		if *renewPromises && !toured && !withoutJSON.MatchString(name) {
			t.Errorf("add `%s` to the tour, so that its fields are kept", name)
		}
	}
}

func (j *jsonTour) records() {
	j.Write("go.mod", "module billing\n")
	commit(j.World, "Add rows", "report/rows.go", "package report\n\nfunc Rows() {}\n")
	commit(j.World, "Start the API", "api/csv.go", "package api\n") // a snapshot with a note names only committed files
	j.run("update", "--goal", "One store", "--stack", "go", "--rule", "No floats", "--task", "CSV export", "--task-id", "42")
	j.run("update", "--pending", "Quoting", "--pending", "README section")
	old := j.run("decide", "Amounts are decimals")
	first := j.run("snapshot", "-m", "Before the export")

	s := j.Session("one")
	s.Start("startup")
	s.Prompt("Add a CSV export, and never change the public API.")
	s.Edit("Write", "api/csv.go", "package api\n\nimport (\n\t\"billing/report\"\n\t\"fmt\"\n)\n\nvar rows = fmt.Sprint(report.Rows)\n")
	s.Agent("decide", "Stream the rows", "--file", "api/csv.go")
	cents := j.run("decide", "Amounts stay in cents", "-r", "floats round", "--file", "api/csv.go", "--replaces", old, "--reject", "Floats")
	j.run("decide", "Amounts stay in cents")
	j.run("reject", "OFFSET paging", "-r", "skips rows", "--file", "api/csv.go")
	j.run("forget", j.run("learn", "A slip of the pen", "--file", "ledger.go"))
	j.run("share", j.run("learn", "Tests need TZ=UTC", "--private"))
	j.run("confirm", cents)
	j.run("update", "--done", "Quoting", "--goal", "Ship in May", "--remove-goal", "One store")
	s.Compact("The export is half done.")
	last := j.run("snapshot", "-m", "The export works")
	j.run("diff", first, last)
	j.Git("add", ".")
	j.Git("commit", "-qm", "Export invoices")
	s.Hook(scratch.Event{Name: "SessionEnd"})
	j.Settle()

	j.run("diff", first, "HEAD")
	j.run("show")
	j.run("show ID", cents)
	j.run("restore")
	j.run("restore --at ID", last)
	j.run("log")
	j.run("log --all")
	j.run("search", "cents")
	j.run("why", "api/csv.go:3")
	j.run("why", "HEAD")
	j.run("doctor --last")
	j.Write("../more.jsonl", `{"kind":"lesson","text":"Exports are large"}`+"\n")
	j.run("import ../more.jsonl")
	j.Write("adr/0001-dates.md", "# 1. Dates are UTC\n\n## Status\n\nAccepted\n\n## Decision\n\nStore UTC.\n")
	j.Write("adr/0002-empty.md", "")
	j.run("import adr")
}

func (j *jsonTour) history() {
	j.run("sessions")
	j.run("sessions ID", "one")
	j.run("search --session ID", "one", "export")
	j.run("amend ID", j.run("decide", "Rows are sorted", "--file", "api/csv.go"), "-r", "diffs stay small")
	j.run("handoff", "-m", "Quoting is still wrong")
	j.run("handoff --yes", "-m", "Quoting is still wrong")
}

func (j *jsonTour) erasing() {
	j.run("learn", "The staging password is quokka-7")
	j.Session("leak").Prompt("Log in with quokka-7, please.")
	j.run("erase", "--yes", "--text", "quokka-7")
	j.run("erase --undo")
}

func (j *jsonTour) code() {
	j.Write("a.py", "import b\n")
	j.Write("b.py", "import a\n")
	j.run("map")
	j.run("map api/csv.go")
	j.run("map report/rows.go --reverse")
}

func (j *jsonTour) knowledge() {
	s := j.Session("unfinished")
	s.Prompt("Round the tax for each line.")
	s.Edit("Write", "tax.go", source("tax", 3))
	j.run("flush --no-model")
	j.run("compile --dry-run")
	j.run("query", "How are amounts stored in cents?")
	model := j.Model()
	defer model.Close()
	model.Say(`{"articles":[{"path":"concepts/cents","title":"Cents","summary":"Amounts are cents","intro":"See [[concepts/none]]."}]}`)
	j.run("compile")
	model.Say(`{"answered":true,"title":"Cents","answer":"In cents [[concepts/cents]].","citations":["concepts/cents"],"follow_ups":["And tax?"]}`)
	j.run("query --file-back", "How are amounts stored in cents?")
	j.Git("config", "--unset", "know.model")
	j.run("show concepts/cents")
	j.run("show index")
	j.run("lint --structural-only")
	j.run("export", filepath.Join(j.Root, "exported"))
	j.Write("../base/knowledge/concepts/paging.md", "---\ntitle: Paging\n---\n\nPages are keyed by id.\n")
	j.run("import ../base")
	j.run("share --articles")
	j.Check(os.MkdirAll(filepath.Join(j.Home, ".claude", "projects"), 0o755))
	j.run("import --claude")
	j.run("import --sessions")
}

func (j *jsonTour) ways() {
	j.run("ways new", "billing/money", "--description", "Amounts are integer cents", "--files", "^billing/")
	j.Write(".claude/ways/deploy/deploy.md", "---\npattern: deploy\nmacro: prepend\n---\nDeploy with care.\n")
	j.Write(".claude/ways/deploy/macro.sh", "echo ready\n")
	j.run("ways new", "git/force", "--commands", "^git push", "--gate")
	j.Session("two").Prompt("Now deploy it.")
	j.run("ways list")
	j.run("ways list --all")
	j.run("ways show", "deploy")
	j.run("ways show", "think/trilemma")
	j.run("ways match", "--all", "keep the amounts in a file, and deploy")
	j.run("ways match", "--command", "git push")
	j.run("ways stats")
	j.run("ways lint")
	j.run("ways trust --list")
	j.run("ways trust", "deploy")
}

func (j *jsonTour) sharing(team crew) {
	j.run("push --dry-run")
	j.Git("push", "-q")
	j.run("push")
	teammate := team.clone("teammate")
	teammate.Know("init")
	teammate.Know("decide", "Tax is per line")
	teammate.Know("push")
	j.run("pull")
	j.run("backup", filepath.Join(j.Root, "know.bundle"))
	j.Git("init", "-q", "--bare", filepath.Join(j.Root, "mine.git"))
	j.Git("config", "know.privateRemote", filepath.Join(j.Root, "mine.git"))
	j.run("push --private")
	j.run("pull --private")
	j.run("import ../know.bundle")
}

func (j *jsonTour) setUp() {
	j.run("init")
	j.run("claude install")
	j.run("sync")
	j.run("install codex")
	j.run("doctor")
	j.run("uninstall codex")
}

// describeJSON lists the path and the type of every value. Null is left out: it may become a value.
func describeJSON(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		lines = append(lines, path+" object")
		for key, field := range value {
			lines = append(lines, describeJSON(path+"."+key, field)...)
		}
	case []any:
		lines = append(lines, path+" array")
		for _, item := range value {
			lines = append(lines, describeJSON(path+"[]", item)...)
		}
	case string:
		lines = append(lines, path+" string")
	case float64:
		lines = append(lines, path+" number")
	case bool:
		lines = append(lines, path+" boolean")
	}
	return lines
}
