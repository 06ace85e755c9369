package main

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func TestEightClonesPushAtOnce(t *testing.T) {
	team := newTeam(t)
	team.Know("push")
	var clones []*scratch.World
	for n := range 8 {
		w := team.clone(fmt.Sprint("mate", n))
		w.Know("init")
		w.Know("decide", fmt.Sprint("Decision of clone ", n), "--reject", fmt.Sprint("Dead end of clone ", n))
		clones = append(clones, w)
	}
	var pushes sync.WaitGroup
	for _, w := range clones {
		pushes.Go(func() {
			if out, err := w.Command("git-know", "push").CombinedOutput(); err != nil {
				t.Errorf("push: %v\n%s", err, out)
			}
		})
	}
	pushes.Wait()
	team.Know("pull")
	for what, text := range map[string]string{
		"the log":           team.Know("log"),
		"the local note":    team.Git("notes", "--ref=know", "show"),
		"the remote's note": team.Git("-C", team.remote, "notes", "--ref=know", "show", "main"),
	} {
		if strings.Count(text, "Decision of clone") != 8 || strings.Count(text, "Dead end of clone") != 8 {
			t.Errorf("%s lacks some of the 16 records:\n%s", what, text)
		}
	}
}

func TestOverHTTP(t *testing.T) {
	t.Parallel()
	team := newTeam(t)
	team.Git("-C", team.remote, "config", "http.receivepack", "true")
	backend := &cgi.Handler{Path: filepath.Join(team.Bin, "git"), Args: []string{"http-backend"},
		Env: append([]string{"GIT_PROJECT_ROOT=" + team.Root, "GIT_HTTP_EXPORT_ALL=1"}, team.Env...)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="team"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	logIn := func(w *scratch.World, password string) {
		w.Git("remote", "set-url", "origin", server.URL+"/team.git")
		w.Git("config", "credential.helper", "!f() { echo username=dev; echo password="+password+"; }; f")
	}

	logIn(team.World, "wrong")
	team.Know("decide", "Amounts stay in cents")
	before := team.Git("rev-parse", "refs/know/main")
	out, err := team.Command("git-know", "push").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "Authentication failed") || !strings.Contains(string(out), "your login") {
		t.Errorf("with a wrong password, push gave %v:\n%s", err, out)
	}
	if team.Git("rev-parse", "refs/know/main") != before {
		t.Error("a failed push moved the local ref")
	}

	logIn(team.World, "right")
	team.Know("push")
	mate := team.clone("mate", "--filter=blob:none")
	logIn(mate, "right")
	mate.Know("init")
	team.Know("learn", "The tests need UTC")
	team.Know("push")
	mate.Git("fetch", "-q")
	var records []recordJSON
	if err := json.Unmarshal([]byte(mate.Know("log", "--json", "--kind", "decision,lesson")), &records); err != nil || len(records) != 2 {
		t.Fatalf("the blobless clone has %v, %v; want 2 records", records, err)
	}
	mate.Know("decide", "Exports are streamed")
	mate.Know("push")
	if out := team.Know("pull"); !strings.Contains(out, "Exports are streamed") {
		t.Errorf("pull printed %q", out)
	}
}

// plant KIND LETTER FILE moves a file to the path that its hash gives it in a checkout of the store.
func plantCmd(ts *testscript.TestScript, _ bool, args []string) {
	sum := sha256.Sum256([]byte(ts.ReadFile(args[2])))
	hash := base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding).EncodeToString(sum[:16])
	dir := ts.MkAbs(filepath.Join(args[0], hash[:1], hash[1:2]))
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(os.Rename(ts.MkAbs(args[2]), filepath.Join(dir, args[1]+hash+".json")))
}
