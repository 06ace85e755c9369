package ways

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestThreeWaysAreEnough(t *testing.T) { checkRouting(t, "testdata/three.txtar") }

func TestTenWaysAreToldApart(t *testing.T) { checkRouting(t, "testdata/ten.txtar") }

// checkRouting reads an archive of labelled prompts and then ways. Each prompt must fire just its own, best first.
func checkRouting(t *testing.T, file string) {
	s := newSite(t)
	archive, err := txtar.ParseFile(file)
	s.Check(err)
	for _, file := range archive.Files[1:] {
		s.Write(".claude/"+file.Name, string(file.Data))
	}
	c, _ := s.load()
	for line := range strings.Lines(string(archive.Files[0].Data)) {
		prompt, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if got := strings.Join(s.fires(c, strings.ReplaceAll(prompt, `\n`, "\n")), ","); got != strings.TrimPrefix(want, "none") {
			t.Errorf("%q fires %q, want %s", prompt, got, want)
		}
	}
}

func TestRouting(t *testing.T) {
	s, prompts := siteWithLabelledWays(t)
	c, problems := s.load()
	if at := slices.IndexFunc(problems, func(p Problem) bool { return p.Severity == Error }); at >= 0 {
		t.Errorf("a way is skipped: %+v", problems[at])
	}
	var total tally
	for _, p := range prompts {
		total.add(p, s.fires(c, p.text))
	}
	t.Logf("%d ways; %v", len(slices.DeleteFunc(c.Ways(""), func(w *Way) bool { return w.Root == Builtin })), total)
	if !total.meetsTheAims() {
		t.Error(aims)
	}
}

func TestStrategiesStartOnlyWhenAskedFor(t *testing.T) {
	s := newSite(t)
	c, problems := s.load()
	if len(problems) > 0 {
		t.Errorf("the built-in ways have problems: %+v", problems)
	}
	for prompt, want := range map[string]string{
		"Use tree of thoughts on the cache design":                "think/tree-of-thoughts",
		"compare a few different approaches to paging":            "think/tree-of-thoughts",
		"Fast, cheap, safe: we can't have all three":              "think/trilemma",
		"check that in three independent ways":                    "think/self-consistency",
		"OK, let's take a step back and look at it":               "think/step-back",
		"we're going in circles":                                  "think/step-back",
		"use ReAct to find the leak":                              "think/react",
		"please debug this systematically":                        "think/react",
		"debug the React component":                               "",
		"go one step back in the wizard":                          "",
		"add a step back button":                                  "",
		"explore the repository, and compare the two files":       "",
		"the ledger fails its self-consistency check":             "",
		"a trilemma, but just tell me which":                      "",
		"```\ntrilemma\n```":                                      "",
		"it's a trilemma, so compare several designs, step back.": "think/step-back",
	} {
		if got := strings.Join(s.fires(c, prompt), ","); got != want {
			t.Errorf("%q starts %q, want %q", prompt, got, want)
		}
	}
	for prompt, want := range map[string]bool{
		"stop": true, "OK, stop.": true, "never mind": true, "Drop it, and fix the test": true, "skip the remaining stages": true, "just answer": true,
		"stop the server": false, "go on": false, "skip the slow tests": false, "No, the second strategy is better": false, "don't stop": false,
		"don't stop the strategy": false, "do not just answer, think it through": false, "No don’t skip the stages": false, "don't just stop": false,
		"I don't want you to drop the strategy": false, "never skip or end the stages": false, "think rather than just answer": false,
		"don't skip the tests; just answer": true, "why not just answer": true, "do not use tree of thoughts": true, "never mind just answer": true,
	} {
		if c.read(prompt).AsksToStop() != want {
			t.Errorf("%q asks to stop: want %t", prompt, want)
		}
	}
}

func TestAnOrderOverrulesAStrategy(t *testing.T) {
	s := newSite(t)
	s.Write(".claude/ways/release/release.md", "---\npattern: deploy\n---\n# Release\n## Stages\n### 1. Plan\nOne.\n### 2. Act\nTwo.\n")
	c, _ := s.load()
	for prompt, want := range map[string]string{
		"we're going in circles, just revert it":                 "",
		"we're going in circles just revert it":                  "",
		"revert it we're going in circles":                       "",
		"We're going in circles.\n\nUndo that\nThanks":           "",
		"Take a step back and roll it back":                      "",
		"It's a trilemma. Could you go with the cheap one?":      "",
		"we're going in circles, should we revert it?":           "think/step-back",
		"Build fails on CI. Debug this systematically.":          "think/react",
		"Merge conflicts keep coming, so let's take a step back": "think/step-back",
		"compare several approaches and pick the best":           "think/tree-of-thoughts",
		"debug this systematically:\n```\nrun npm install\n```":  "think/react",
		"deploy it":                  "release",
		"revert that, and deploy it": "",
	} {
		if got := strings.Join(s.fires(c, prompt), ","); got != want {
			t.Errorf("%q starts %q, want %q", prompt, got, want)
		}
	}
	for prompt, want := range map[string]bool{
		"ok now commit it": true, "use the second one": true, "Let's do option 2": true, "go ahead and fix it": true, "yes do it": true,
		"can you push?": true, "can we revert it?": true, "yep do it": true, "fix what is broken": true, "- revert a.go": true,
		"go on": false, "keep going": false, "yes, that is the question": false, "don't commit yet": false, "why did you use a map?": false,
		"explain the second one": false, "make sure of that": false, "": false,
	} {
		if c.read(prompt).Overrules(c.Way("think/step-back")) != want {
			t.Errorf("%q ends a strategy: want %t", prompt, want)
		}
	}
}

func TestTheKeywordFloor(t *testing.T) {
	s := newSite(t)
	s.way("release", "description: Releases\nvocabulary: semver changelog\npattern: tag|push.*upstream|how.*work|zebra")
	s.way("strict", "description: Releases\nvocabulary: semver\npattern: okapi\npattern_strict: true")
	c, _ := s.load()
	for prompt, want := range map[string]string{
		"push it all upstream": "release", "a zebra for the changelog": "release", "```\nokapi\n```": "strict",
		"a zebra": "", "stage the cake": "", "how do photosynthetic vaccines work": "",
	} {
		if got := strings.Join(s.fires(c, prompt), ","); got != want {
			t.Errorf("%q fires %q, want %q", prompt, got, want)
		}
	}
}

func TestAChildComesAfterTheParentThatItNeeds(t *testing.T) {
	s := newSite(t)
	s.way("ops", "pattern: deploy")
	s.way("ops/canary", "description: Gradual releases\nvocabulary: canary percentage")
	s.way("zeta", "pattern: zeta")
	s.Write(".claude/ways.yaml", "semantic_fire_probability: 0.75\nparent_threshold_multiplier: 0.5")
	c, _ := s.load()
	matches := c.ForPrompt(Reader{Scope: Agent}, c.read("zeta: deploy a canary"))
	if got := firing(matches); !slices.Equal(got, []string{"ops", "ops/canary", "zeta"}) || matches[1].Needs != "ops" {
		t.Errorf("got %+v", matches)
	}
	if got := s.fires(c, "a canary"); got != nil {
		t.Errorf("without its parent, got %v", got)
	}
	s.Write(".claude/ways.yaml", "semantic_fire_probability: 0.75\nparent_threshold_multiplier: 0.5\nways: {ops: off}")
	if c, _ = s.load(); s.fires(c, "deploy a canary") != nil {
		t.Error("a parent that is off lowers the bar")
	}
}

func FuzzPrompt(f *testing.F) {
	for _, seed := range []string{"Add a column. Then\n\n- test it\n\tat x.go:1", "```\n``` a ```", "\u00a0\n \n1.\n- \n\u2003 x", "é:\n[\n=\n.", "xſ migrat"} {
		f.Add(seed)
	}
	pattern, _ := newPattern(`migrat|\s*`)
	l := loader{settings: defaultSettings(), entries: []entry{{Way: Way{ID: "db", Description: "Schema", Vocabulary: "column", Scope: Agent, Pattern: pattern}}}}
	c := l.catalog()
	f.Fuzz(func(t *testing.T, prompt string) {
		for _, m := range c.ForPrompt(Reader{Scope: Agent}, c.read(prompt)) {
			if !(m.Probability >= 0 && m.Probability <= 1) || m.Reason == "" {
				t.Errorf("got %+v", m)
			}
		}
	})
}

// The literals must never rule out a text that the expression matches.
func FuzzPattern(f *testing.F) {
	for _, seed := range [][2]string{{`re(lease|view)`, "ReView"}, {`a.?b|^c+$`, "CC"}, {`(?-i)Ab`, "Ab"}, {`ks`, "\u212aſ"}, {`x(y|)z{2}`, "xzz"}, {"a\nb|\t", "a\nb"}, {`git\ diff.*\>`, "git diff >"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := newPattern(source)
		if err != nil {
			return
		}
		_, got := p.first(newSubject(text))
		if _, want := (Pattern{Source: source}).first(newSubject(text)); got != want {
			t.Errorf("%q on %q: got %t, want %t", source, text, got, want)
		}
	})
}
