package text

import (
	"strings"
	"testing"
)

func TestProseLeavesOutWhatABotWrote(t *testing.T) {
	const body = "The error is lost here. Never ignore it.\n\nAlways wrap errors."
	for message, want := range map[string]string{
		"reviewer[bot] commented 2 hours ago\n\n" + body:                                "…",
		"see this\r\n\r\n**ci[bot]**: " + body:                                          "see this …",
		"have a look:\nCopilot AI left a comment\n" + body + "\n\nfix only the first":   "have a look: … fix only the first",
		"_⚠️ Potential issue_ | _Major_\n\n" + body + "\n\nI think that it is wrong.":   "… I think that it is wrong.",
		"## Codecov Report\n\nPlease add tests for the lines that are missing coverage": "…",
		"from the review: In @pool.go around lines 3 - 9, never close it twice":         "from the review: …",
		"Verify each finding against the current code.\n\n" + body:                      "…",
	} {
		written, _ := Prose(message)
		if got := strings.Join(strings.Fields(written), " "); got != want {
			t.Errorf("%q gives %q, want %q", message, got, want)
		}
	}
}

func TestProseKeepsWhatTheUserSaysAboutABot(t *testing.T) {
	for _, message := range []string{
		"dependabot[bot] keeps opening pull requests\nturn it off",
		"Copilot left three remarks, fix them\nand never amend",
		"the bot commented\nignore it",
		"Potential issue: we never close the pool",
		"High Severity bugs come first",
	} {
		if written, _ := Prose(message); written != message {
			t.Errorf("%q gives %q", message, written)
		}
	}
}
