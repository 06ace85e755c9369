package knowledge

import (
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/recall"
)

func TestALogLineIsWholeSentences(t *testing.T) {
	task := recall.TaskOf("page the invoice export")
	filler := strings.Repeat("Nothing else happened. ", 12)
	for paragraph, want := range map[string]string{
		"Done. Invoices are exported in cents":                      "Done. Invoices are exported in cents",
		filler + "Invoices are exported in cents. " + filler:        "Invoices are exported in cents.",
		"Invoices are in cents. " + filler + "The export is slow.":  "",
		"Done. Invoices are exported in cents, except…":             "",
		filler + "Invoices are exported in cents vs. euros.":        "",
		filler + "It is cents vs. euros in the invoice export.":     "",
		filler + "The invoice export has two faults: 1. It rounds.": "",
		"Invoices are exported " + strings.Repeat("slowly ", 40):    "",
	} {
		if got := passageOn(task, paragraph); got != want {
			t.Errorf("%q gives %q, want %q", paragraph, got, want)
		}
	}
}
