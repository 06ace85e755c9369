package plain

import "testing"

func TestIsTestPath(t *testing.T) {
	for path, want := range map[string]bool{
		"tests/a.py": true, "a/test_db.py": true, "db_test.go": true, "a.spec.ts": true, "CartTest.java": true, "Shop.Tests/A.cs": true,
		"latest/a.py": false, "contest": false, "attestation.go": false, "inspect.rb": false,
	} {
		if IsTestPath(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
