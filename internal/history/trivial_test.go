package history

import "testing"

func TestASlashCommandAsksForWhatItsArgumentsSay(t *testing.T) {
	for message, want := range map[string]bool{
		"/commit":                       false,
		"/implement the export of PDFs": true,
		"ci[bot]: You must add a test":  false,
	} {
		if IsRequest(message) != want {
			t.Errorf("IsRequest(%q) is not %t", message, want)
		}
	}
}
