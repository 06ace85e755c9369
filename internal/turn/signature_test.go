package turn

import (
	"strings"
	"testing"
)

func signature(lines string) Signature { return SignatureOf(strings.Split(lines, "\n")) }

func TestTheSameFailureAgain(t *testing.T) {
	for _, c := range [][2]string{
		{"listen tcp 127.0.0.1:8080: bind: address already in use", "listen tcp :9000: bind: address already in use"},
		{"object 3f9ac01d in /tmp/a1/x.pack is corrupt", `object deadbeef in C:\cache\y.pack is corrupt`},
		{"lock 550e8400-e29b-41d4-a716-446655440000 is held since 30s", "lock 6ba7b810-9dad-11d1-80b4-00c04fd430c8 is held since 2m5s"},
		{"[api] Mon Jan 5 10:00 vault is sealed", "[web] Tue Feb 3 09:12 vault is sealed"},
		{"--- FAIL: TestA (0s)\na_test.go:3: pq: role is absent", "--- FAIL: TestB (1s)\nb_test.go:88: pq: role is absent"},
		{"--- FAIL: TestGolden (0s)", "--- FAIL: TestGolden (0.31s)\nFAIL\tx/y\t1s"},
		{"cache is corrupt\nits pack index is unreadable", "its pack index is unreadable"},
		{"open /a/.env: no such file or directory", "open /b/c/.env: no such file or directory"},
		{"错误：端口8080已被占用", "错误：端口3000已被占用"},
	} {
		if a, b := signature(c[0]), signature(c[1]); !a.Matches(b) || !b.Matches(a) {
			t.Errorf("%q and %q differ", a, b)
		}
	}
}

func TestAnotherFailure(t *testing.T) {
	for _, c := range [][2]string{
		{"No module named 'yaml'", "No module named 'requests'"},
		{"Cannot find module '@scope/left'", "Cannot find module '@scope/right'"},
		{"no required module provides package example.com/left", "no required module provides package example.com/right"},
		{"KeyError: 'STRIPE_KEY'", "KeyError: 'SENTRY_KEY'"},
		{"open /a/.env: no such file or directory", "open /a/schema.sql: no such file or directory"},
		{"rc.sh: line 3: alias: not found", "rc.sh: line 3: alias: not found\nbash: mgrep: command not found"},
		{"bundler gave up\ndisk is full", "bundler gave up\ntoken has expired"},
	} {
		if a, b := signature(c[0]), signature(c[1]); a.Matches(b) || len(a) == 0 || len(b) == 0 {
			t.Errorf("%q and %q are not told apart", a, b)
		}
	}
}

func TestAFailureThatSaysNothingParticular(t *testing.T) {
	for _, lines := range []string{
		"", "FAIL", "exit status 1", "FAIL\texample.com/billing\t0.3s", "make: *** [Makefile:3: bundle] Error 2",
		"[lint] $ golangci-lint run\n[lint] ERROR task failed", "1 failed, 3 passed in 0.21s", "a_test.go:3: got 1, want 2",
		"npm ERR! code ELIFECYCLE\nnpm ERR! A complete log of this run can be found in: /x", "Error: something went wrong",
		"error: could not apply 2dd8eff... Round totals\nCONFLICT (content): Merge conflict in a.go",
	} {
		if s := signature(lines); len(s) > 0 {
			t.Errorf("%q has the signature %q", lines, s)
		}
	}
	if s := (Run{Outcome: Passed, Errors: []string{"cache is corrupt"}}).Signature(); len(s) > 0 {
		t.Errorf("a run that passed has the signature %q", s)
	}
}

func FuzzSignature(f *testing.F) {
	f.Add("[a] open /x/9f.go:3: no such file")
	f.Fuzz(func(t *testing.T, lines string) {
		if s := signature(lines); len(s) > 0 && !s.Matches(s) {
			t.Errorf("%q does not match itself", s)
		}
	})
}
