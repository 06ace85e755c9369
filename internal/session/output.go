package session

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// A verdict is what a check's output says, for when its exit code does not.
type verdict struct {
	failed, passed bool
	tests          bool   // it names failing tests
	detail         string // the failing tests, or the first error
}

var (
	// Go, pytest, unittest, cargo, and jest or vitest.
	failedTest = plain.Pattern(`^(?:--- FAIL: ([^\s/]+)|FAILED (\S+::\S+)|(?:FAIL|ERROR): (test\w+)|test (\S+) \.\.\. FAILED|[✕×] (.+?)(?: \(?\d+ ?ms\)?)?$)`)
	errorLine  = plain.Pattern(`^(?:[^\s:]+\.go:\d+:\d+: |\S+(?::\d+){1,2}:? (?:fatal )?error\b|\S+ ?(?:-|:) error TS\d+|error(?:\[\w+\])?: |panic: )`)
	failedRun  = plain.Pattern(`^(?:FAIL\b|FAILED\b|BUILD FAIL|make.*\*\*\* |npm (?:ERR!|error) )|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b`)
	passedRun  = plain.Pattern(`^(?:ok\s|PASS$|OK\b|BUILD SUCCESS|0 issues|All checks passed|test result: ok)|\b[1-9]\d* (?:passed|passing)\b`)
)

func readOutput(output string) (v verdict) {
	var tests []string
	for _, line := range endsOf(output) {
		// Most lines can be passed over without compiling a pattern.
		if lower := strings.ToLower(line); !slices.ContainsFunc([]string{"fail", "err", "panic", ".go:", "***", "✕", "×"}, func(sign string) bool { return strings.Contains(lower, sign) }) {
			v.passed = v.passed || strings.HasPrefix(line, "ok ") || passedRun().MatchString(line)
		} else if match := failedTest().FindStringSubmatch(line); match != nil {
			if name := keep(strings.Join(match[1:], ""), 80); !slices.Contains(tests, name) {
				tests = append(tests, name)
			}
			v.failed = true
		} else if errorLine().MatchString(line) {
			if v.failed = true; v.detail == "" {
				v.detail = keep(line, 140)
			}
		} else {
			v.failed = v.failed || failedRun().MatchString(line)
			v.passed = v.passed || passedRun().MatchString(line)
		}
	}
	if v.tests = len(tests) > 0; v.tests {
		v.detail = plain.List(tests, 3)
	}
	return v
}
