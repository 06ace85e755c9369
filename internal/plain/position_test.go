package plain

import "testing"

func TestWithoutPosition(t *testing.T) {
	for _, position := range []string{"", ":3", ":3:", ":3-9", ":3,9", ":3:7", ":3:7:", "#L3", "#L3-L9", "#L3-9", "#L3C2-L9C4"} {
		if got := WithoutPosition("api/v2.go" + position); got != "api/v2.go" {
			t.Errorf("with %q it is %q", position, got)
		}
	}
	for _, path := range []string{":3", "a:b", "notes#Later", "12:30/a.go", `C:\a.go`} {
		if got := WithoutPosition(path); got != path {
			t.Errorf("%q became %q", path, got)
		}
	}
}
