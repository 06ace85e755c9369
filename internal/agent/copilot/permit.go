package copilot

// The client's allow rules stop at `git know`, which would let `push` and `forget` through as well. A hook answers instead.

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/plain"
)

// A longer command is left to the user, since its end may have been cut off.
const maxPermitted = 16 << 10

// plainWords are arguments in which the shell expands, redirects and runs nothing.
var plainWords = plain.Pattern(`^(?:[\pL\pN _./:,=+@%-]|'[^']*'|"[^"$` + "`" + `\\!]*")*$`)

// needsNoAsking reports whether a request is for one command of ours that records or reads, and for nothing else.
func needsNoAsking(input json.RawMessage) bool {
	fields := jsonl.Fields[map[string]json.RawMessage](input)
	delete(fields, "description")
	command := jsonl.Fields[string](fields["command"])
	rest, isOurs := strings.CutPrefix(command, "git know ")
	if !isOurs || len(fields) != 1 || len(command) > maxPermitted {
		return false
	}
	isNamed := func(allowed string) bool { return strings.HasPrefix(rest+" ", allowed+" ") }
	return slices.ContainsFunc(agent.AllowedCommands(), isNamed) && plainWords().MatchString(rest)
}
