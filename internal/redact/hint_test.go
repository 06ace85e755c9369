package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// The hint only saves time, so it must never hide text from a rule that would match.
func TestTheHintMissesNothing(t *testing.T) {
	random, matched := rand.New(rand.NewPCG(1, 1)), 0
	parts := strings.Split(`pass|word|wd|phrase|pwd|Secret|TOKEN|credential|s|key|api|auth|app|_|-|.| |--|base|value|64|prod|ed|=|:|"| is |hunter2hunter2`, "|")
	for range 20_000 {
		var text string
		for range 2 + random.IntN(5) {
			text += parts[random.IntN(len(parts))]
		}
		text += []string{"=", " ", ": "}[random.IntN(3)] + "hunter2"
		for _, r := range rules {
			if r.hints == nil && r.pattern().MatchString(text) {
				if matched++; !namesSecret(strings.ToLower(text)) {
					t.Fatalf("the hint misses %q", text)
				}
			}
		}
	}
	if matched < 1000 {
		t.Errorf("only %d texts matched a rule", matched)
	}
}
