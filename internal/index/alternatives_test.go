package index

import "testing"

func TestSplitReason(t *testing.T) {
	for reason, want := range map[string][2]string{
		"in favour of D7f3ka":           {"", "D7f3ka"},
		"too slow; in favour of D7f3ka": {"too slow", "D7f3ka"},
		"not in favour of D7f3ka":       {"not in favour of D7f3ka", ""},
		"in favour of Postgres":         {"in favour of Postgres", ""},
		"in favour of DuckDB":           {"in favour of DuckDB", ""},
		"see D7f3ka":                    {"see D7f3ka", ""},
		"":                              {"", ""},
	} {
		if why, decision := SplitReason(reason); [2]string{why, decision} != want {
			t.Errorf("%q splits into %q and %q", reason, why, decision)
		}
	}
}
