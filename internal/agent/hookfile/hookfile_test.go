package hookfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/agent"
)

var layout = Layout{
	Client:  "client",
	UserDir: func() (string, error) { return UserDir("CLIENT_DIR", ".client") },
	Settings: &Settings{
		User:      "settings.json",
		Events:    []Event{{Name: "SessionStart"}, {Name: "PreToolUse"}, {Name: "PostToolUse", Matcher: "Edit|Bash"}, {Name: "PreCompact"}},
		AllowList: "/permissions/allow",
		Allowed:   []string{"Bash(git know log:*)", "Bash(git know decide:*)"},
	},
}

// userSettings gives the test a home of its own, with a settings file unless text is "".
func userSettings(t *testing.T, text string) (path string) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"HOME", "PATH", "CLIENT_DIR"} {
		t.Setenv(name, dir)
	}
	path = filepath.Join(dir, "settings.json")
	if text != "" {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

func installForUser(t *testing.T, program string) (changed bool) {
	t.Helper()
	plan, err := layout.install(t.Context(), nil, agent.User, program)
	if err == nil {
		changed, err = plan.Apply()
	}
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func inspectUser() agent.Installation {
	return inspectSite(layout.openUser())
}

func TestUninstallUndoesInstallExactly(t *testing.T) {
	for name, before := range map[string]string{
		"no file":                  "",
		"blank":                    " \n",
		"empty lists":              `{"hooks": {"PreCompact": [ ]}, "permissions": {"allow": []}}`,
		"a permission of ours":     `{"permissions": {"allow": ["Bash(git know log:*)"]}}`,
		"other hooks":              `{"hooks": {"PreToolUse": [7, {"hooks": [{"type": "command", "command": "lint"}]}]}}`,
		"byte-order mark and CRLF": "\xef\xbb\xbf{\r\n\t\"model\": \"opus\"\r\n}\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			path := userSettings(t, before)
			if !installForUser(t, "/opt/renamed") {
				t.Error("installing changed nothing")
			}
			if installForUser(t, "/opt/renamed") {
				t.Error("installing again changed the file")
			}
			if in := inspectUser(); len(in.Missing) > 0 || !slices.Equal(in.Programs, []string{"/opt/renamed"}) {
				t.Errorf("after installing: %+v", in)
			}
			if report, err := layout.uninstall(nil, agent.User); err != nil || !report.Changed {
				t.Fatalf("uninstalling: %+v, %v", report, err)
			}
			after, err := os.ReadFile(path)
			if string(after) != before || os.IsNotExist(err) != (before == "") {
				t.Errorf("got %q (%v), want %q", after, err, before)
			}
		})
	}
}

func TestHookLine(t *testing.T) {
	for program, want := range map[string]string{
		"/opt/bin/git-know":     "/opt/bin/git-know hook || true",
		"/my programs/git-know": "'/my programs/git-know' hook || true",
		"/it's/$here/git-know":  `'/it'\''s/$here/git-know' hook || true`,
	} {
		if got := lineFor("linux", program, nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got, _ := programOf(want); got != program {
			t.Errorf("%s is read as running %s", want, got)
		}
	}
}

func TestInspectTellsWhoseHookItIs(t *testing.T) {
	for _, tt := range []struct {
		command, program, gone string
		knowhook               bool
	}{
		{command: "/gone/git-know hook || true", program: "/gone/git-know", gone: "/gone/git-know"},
		{command: "nice git know hook || true", program: "nice git know"},
		{command: "know hook post-tool-use", knowhook: true},
		{command: "python -m knowhook", knowhook: true},
		{command: "git know snapshot"},
		{command: "lint"},
	} {
		userSettings(t, `{"hooks": {"PreCompact": [{"hooks": [{"command": "`+tt.command+`"}]}]}}`)
		in := inspectUser()
		if strings.Join(in.Programs, ",") != tt.program || in.Gone != tt.gone || in.Knowhook != tt.knowhook {
			t.Errorf("%s: %+v", tt.command, in)
		}
		if ours := tt.program != ""; slices.Contains(in.Missing, "SessionStart") != ours || slices.Contains(in.Missing, "PreCompact") {
			t.Errorf("%s: %v are missing", tt.command, in.Missing)
		}
	}
}

func TestRepointAddsNoHook(t *testing.T) {
	userSettings(t, `{"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"command": "/old/git-know hook || true"}]}]}}`)
	before := inspectUser()
	if len(before.Missing)+len(before.Newer) != len(layout.Settings.Events) {
		t.Errorf("a hook with an old matcher counts as current: only %v are missing", before.Missing)
	}
	if err := before.Repoint("/new/git-know"); err != nil {
		t.Fatal(err)
	}
	if in := inspectUser(); !slices.Equal(in.Programs, []string{"/new/git-know"}) || len(in.Missing)+len(in.Newer) != len(layout.Settings.Events)-1 {
		t.Errorf("after repointing: %+v", in)
	}
}

func TestHookLinesSkipWhatHasAnotherShape(t *testing.T) {
	got := hookLines(`{"hooks": {"Odd": 7, "Stop": [{"hooks": [{"command": "ways", "args": ["hook", "stop"]}]}]}}`)
	if !slices.Equal(got, []string{"ways hook stop"}) {
		t.Errorf("got %q", got)
	}
}

func TestOwnFilesGoWithTheDirectoriesThatWereMadeForThem(t *testing.T) {
	own := Layout{UserDir: layout.UserDir, OwnFiles: func(_ agent.Scope, program string) []File {
		return []File{{"plugins/deep/know.js", "// git know runs " + program}, {"kept/know.rules", "git know"}}
	}}
	home := filepath.Dir(userSettings(t, ""))
	if err := os.Mkdir(filepath.Join(home, "kept"), 0o700); err != nil {
		t.Fatal(err)
	}
	plan, err := own.install(t.Context(), nil, agent.User, "/gone/git-know")
	if err == nil {
		_, err = plan.Apply()
	}
	if err != nil {
		t.Fatal(err)
	}
	if in := inspectSite(own.openUser()); in.Gone != "/gone/git-know" || len(in.Stale) > 0 {
		t.Errorf("after installing: %+v", in)
	}
	if err := os.Remove(filepath.Join(home, "kept", "know.rules")); err != nil {
		t.Fatal(err)
	}
	if in := inspectSite(own.openUser()); len(in.Stale) != 1 {
		t.Errorf("after deleting a file: %+v", in)
	}
	if _, err := own.uninstall(nil, agent.User); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(home, "*")); !slices.Equal(left, []string{filepath.Join(home, "kept")}) {
		t.Errorf("%v are left", left)
	}
}

func TestTheUsersFileOfTheSameNameIsNotOverwritten(t *testing.T) {
	own := Layout{UserDir: layout.UserDir, OwnFiles: func(agent.Scope, string) []File { return []File{{"settings.json", "git know"}} }}
	userSettings(t, "theirs")
	if _, err := own.install(t.Context(), nil, agent.User, "git-know"); err == nil {
		t.Error("it would have been")
	}
}
