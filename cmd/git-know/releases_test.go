package main

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
)

var newRelease = flag.String("release", "", "write testdata/releases/NAME with this version")

func everyRecord(w *scratch.World) string {
	return w.Know("log", "--all", "--json", "--kind", strings.ReplaceAll(kindNames(), " ", ""))
}

// TestEveryReleaseOpensWhole opens the repository that each release wrote. Those files never change.
func TestEveryReleaseOpensWhole(t *testing.T) {
	if *newRelease != "" {
		writeRelease(t, filepath.Join(mustAbs(t, "testdata/releases"), *newRelease))
	}
	dirs, err := filepath.Glob(filepath.Join(mustAbs(t, "testdata/releases"), "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("found no releases: %v", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			w := scratch.New(t, t.TempDir(), program(t))
			w.Git("fetch", "-q", "--update-head-ok", filepath.Join(dir, "repository.bundle"), "+refs/*:refs/*")
			w.Git("reset", "-q", "--hard")
			w.Git("clone", "-q", "--mirror", filepath.Join(dir, "private.bundle"), ".git/know/private.git")
			w.Git("config", "know.retention", "never") // its sessions only get older
			w.Know("init")

			// A later version may add fields, but not drop or change one.
			var was, is []map[string]json.RawMessage
			stored, err := os.ReadFile(filepath.Join(dir, "records.json"))
			w.Check(err)
			w.Check(json.Unmarshal(stored, &was))
			w.Check(json.Unmarshal([]byte(everyRecord(w)), &is))
			byID := map[string]map[string]json.RawMessage{}
			for _, record := range is {
				byID[string(record["id"])] = record
			}
			for _, record := range was {
				for field, want := range record {
					if got := byID[string(record["id"])][field]; !reflect.DeepEqual(got, want) {
						t.Errorf("%s of %s is %s, and was %s", field, record["id"], got, want)
					}
				}
			}
			for command, wants := range map[string][]string{
				"restore --session one --budget 4000": {"never change the public API", "Stream the rows (agent)", "No floats for money", "csv.go (write)"},
				"why csv.go:3":                        {"Behind", "Export invoices (#1)", "Stream the rows", "OFFSET paging"},
				"show concepts/paging":                {"Pages are keyed"},
				"search walrus":                       {"A private walrus"},
			} {
				got := w.Know(strings.Fields(command)...)
				for _, want := range wants {
					if !strings.Contains(got, want) {
						t.Errorf("%s lacks %q:\n%s", command, want, got)
					}
				}
			}
		})
	}
}

// writeRelease makes a record of every kind.
func writeRelease(t *testing.T, dir string) {
	team := newTeam(t)
	w := team.World
	w.Know("update", "--goal", "One store for invoices", "--stack", "go", "--rule", "No floats for money")
	idOf := func(output string) string {
		var r recordJSON
		w.Check(json.Unmarshal([]byte(output), &r))
		return string(r.ID)
	}
	w.Know("decide", "Amounts stay in cents", "--replaces", idOf(w.Know("decide", "Amounts are decimals", "--json")))
	w.Know("forget", idOf(w.Know("learn", "A slip of the pen", "--json")))
	w.Know("learn", "A private walrus", "--private")
	w.Know("erase", "--yes", idOf(w.Know("learn", "A leaked secret", "--json")))

	w.Git("checkout", "-q", "-b", "feat/csv")
	s := w.Session("one")
	s.Start("startup")
	s.Prompt("Add a CSV export, and never change the public API.")
	s.Agent("update", "--task", "CSV export", "--pending", "README section")
	s.Edit("Write", "csv.go", source("csv", 5))
	s.Agent("decide", "Stream the rows", "--file", "csv.go", "--reject", "OFFSET paging")
	commit(w, "Add CSV export", "csv.go", source("csv", 5))
	w.Know("snapshot", "-m", "Quoting is still wrong")
	w.Know("handoff", "--yes")
	s.Hook(scratch.Event{Name: "SessionEnd"})
	w.Settle()
	w.Know("flush", "--no-model")
	w.Git("checkout", "-q", "main")
	w.Git("merge", "-q", "--squash", "feat/csv")
	w.Git("commit", "-q", "-m", "Export invoices (#1)")

	w.Write(filepath.Join(w.Root, "base/knowledge/concepts/paging.md"), "---\ntitle: Paging\n---\n\nPages are keyed by id.\n")
	w.Know("import", filepath.Join(w.Root, "base"))
	w.Know("share", "--articles")
	w.Know("confirm", idOf(w.Know("decide", "Dates are UTC", "--json")))
	records := everyRecord(w)
	for _, kind := range gitstore.Kinds() {
		if !strings.Contains(records, `"kind": "`+string(kind)+`"`) {
			t.Fatalf("the repository has no %s", kind)
		}
	}
	w.Check(os.Mkdir(dir, 0o755)) // which fails for a release that exists
	w.Write(filepath.Join(dir, "records.json"), records)
	w.Git("bundle", "create", "-q", filepath.Join(dir, "repository.bundle"), "main", "feat/csv", "refs/know/main", "refs/notes/know")
	w.Git("--git-dir", ".git/know/private.git", "bundle", "create", "-q", filepath.Join(dir, "private.bundle"), "refs/know/main")
}
