package depmap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// broken returns the broken edges that a briefing would show around some files.
func (tr tree) broken(files ...string) []string {
	n, err := Around(tr.t.Context(), tr.repo, files, nil)
	tr.Check(err)
	return describe(slices.DeleteFunc(n.Edges, func(e Edge) bool { return !e.Broken }))
}

func (tr tree) commit() {
	tr.Git("add", "-A")
	tr.Git("commit", "-qm", "Code")
	tr.build(Options{})
}

func TestADeletedModuleDoesNotFallBackToItsParent(t *testing.T) {
	tr := newTree(t, false)
	tr.Write("pkg/__init__.py", "")
	tr.Write("pkg/db.py", "")
	tr.Write("app.py", "from pkg import db, VERSION\n")
	tr.Write("Cargo.toml", "")
	tr.Write("src/lib.rs", "mod api;\nmod db;\n")
	tr.Write("src/db.rs", "")
	tr.Write("src/api.rs", "use crate::db::Pool;\n")
	tr.commit()
	tr.Git("rm", "-q", "pkg/db.py", "src/db.rs")
	tr.Write("src/lib.rs", "mod api;\n")
	tr.same(tr.broken("pkg/db.py", "src/db.rs"), []string{"app.py -> pkg/db.py BROKEN", "src/api.rs -> src/db.rs Pool BROKEN"})

	// Unless it has moved there.
	tr.Write("pkg/__init__.py", "from .store import engine as db\n")
	tr.Write("src/lib.rs", "mod api;\nmod db { pub struct Pool; }\n")
	tr.same(tr.broken("pkg/db.py", "src/db.rs"), nil)
}

func TestWhatAnotherBranchHasIsNotGone(t *testing.T) {
	for _, padding := range []int{0, maxQuickFiles} {
		t.Run(fmt.Sprint(padding), func(t *testing.T) {
			tr := newTree(t, false)
			for n := range padding {
				tr.Write(fmt.Sprintf("pad/f%d.py", n), "")
			}
			tr.Write("app.py", "import yaml, db\n")
			tr.Write("db.py", "")
			tr.Write("A.java", "class A { Record r; }\n")
			tr.Write("B.java", "class B {}\n")
			tr.commit()
			tr.Git("switch", "-qc", "other")
			tr.Write("yaml.py", "")
			tr.Write("B.java", "class B {}\nclass Record {}\n")
			tr.commit()
			tr.Git("switch", "-q", "-")
			tr.Git("rm", "-q", "db.py")
			files, want := []string{"app.py", "A.java", "B.java", "db.py", "yaml.py"}, []string{"app.py -> db.py BROKEN"}
			tr.same(tr.broken(files...), want)
			tr.build(Options{})
			tr.same(tr.broken(files...), want)

			// A new branch, or an amended commit, is the same work.
			tr.Git("switch", "-qc", "next")
			tr.commit()
			tr.Git("commit", "-q", "--amend", "-m", "Drop db")
			tr.same(tr.broken(files...), want)
		})
	}
}

func TestWhatCannotBeSeenIsNotGone(t *testing.T) {
	tr := newTree(t, false)
	tr.Write("app.py", "import generated\n")
	tr.Write("generated.py", "")
	tr.Write("use.go", "package p\n\nfunc use() { Late(); Big() }\n")
	tr.Write("late.go", "package p\n\nfunc Late() {}\n")
	tr.Write("big.go", "package p\n\nfunc Big() {}\n")
	tr.build(Options{})
	tr.Write(".gitignore", "generated.py\n")
	tr.Write("late.go", "package p\n\n/* func Late() {}\n")
	tr.Write("big.go", "package p\n\nfunc Big() {}\n"+strings.Repeat("\n", maxFileBytes))
	tr.same(tr.broken("app.py", "use.go"), nil)
	tr.Write("late.go", "package p\n")
	tr.same(tr.broken("app.py", "use.go"), []string{"use.go -> late.go Late BROKEN"})
}

func TestAnExtendedConfigurationIsWatched(t *testing.T) {
	tr := newTree(t, false)
	tr.Write("tsconfig.json", `{"extends": "./config/base"}`)
	tr.Write("main.ts", `import "x"`)
	for _, target := range []string{"a.ts", "b.ts"} {
		tr.Write(target, "")
	}
	for _, target := range []string{"a.ts", "b.ts"} {
		tr.Write("config/base.json", `{"compilerOptions": {"paths": {"x": ["../`+target+`"]}}}`)
		_, got := tr.build(Options{})
		tr.same(got, []string{"main.ts -> " + target})
	}
}

func TestANameThatIsNotUTF8IsLeftOut(t *testing.T) {
	tr := newTree(t, false)
	if os.WriteFile(tr.Path("caf\xe9.py"), []byte("import db\n"), 0o600) != nil {
		t.Skip("this file system takes only UTF-8")
	}
	tr.Write("db.py", "")
	m, got := tr.build(Options{})
	tr.same(got, nil)
	tr.same(m.Notices, []string{`1 file with a name that is not UTF-8, left out: "caf\xe9.py"`})
}

func TestAroundDoesNotWaitForAScan(t *testing.T) {
	tr := newTree(t, false)
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	languageByExtension()[".slow"] = &language{scan: func(source) facts {
		cancel()
		<-release
		return facts{}
	}}
	defer delete(languageByExtension(), ".slow")
	tr.Write("a.slow", "")
	if _, err := Around(ctx, tr.repo, []string{"a.slow"}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
