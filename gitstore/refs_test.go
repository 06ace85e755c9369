package gitstore

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWhichRefsAreReadInProcess(t *testing.T) {
	for _, test := range []struct {
		name, config string
		want         bool
	}{
		{"plain", "[core]\n\tbare = false\n", true},
		{"a branch", "[branch \"sha256-checksums\"]\n\tmerge = refs/heads/sha256-checksums\n", true},
		{"a remote", "[remote \"reftable\"]\n\turl = /src/reftable\n", true},
		{"a branch named for a key", "[branch \"objectFormat\"]\n\tdescription = refstorage = reftable\n", true},
		{"a comment", "[extensions]\n# objectformat = sha256\n", true},
		{"another extension", "[extensions]\n\tworktreeConfig = true\n", true},
		{"the usual formats, spelt out", "[extensions]\r\n\tobjectformat = sha1\r\n\trefstorage = files\r\n", true},
		{"SHA-256", "[extensions]\n\tobjectformat = sha256\n", false},
		{"reftable", "[Extensions]\n\trefStorage = \"reftable\" ; migrated\n", false},
		{"a format yet to come", "[extensions]\n\trefstorage = other\n", false},
		{"a byte-order mark", "\ufeff[extensions]\n\tobjectformat = sha256\n", false},
		{"broken", "[extensions\n\tobjectformat = sha256\n", false},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "config"), []byte(test.config), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := (refReader{dir: dir}).inProcess(); got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}

func TestWhichRefspecsCoverTheRecords(t *testing.T) {
	for _, test := range []struct {
		spec        string
		fetch, push bool
	}{
		{"+refs/heads/*:refs/remotes/origin/*", false, false},
		{"+refs/know/*:refs/know-remotes/origin/know/*", false, true},
		{"+refs/know/*:refs/know/*", true, true},
		{"refs/heads/main:refs/know/main", true, false},
		{"+refs/*:refs/*", true, true},
		{"*:*", true, true},
		{"refs/*/release:refs/*/release", false, false},
		{"+refs/*", false, true},
		{"refs/know/main", false, true},
		{"^refs/know/*", false, false},
		{"HEAD", false, false},
		{":", false, false},
		{"+:", false, false},
		{"", false, false},
	} {
		if got := coversRecords(test.spec, true); got != test.fetch {
			t.Errorf("fetch = %s: got %v", test.spec, got)
		}
		if got := coversRecords(test.spec, false); got != test.push {
			t.Errorf("push = %s: got %v", test.spec, got)
		}
	}
}
