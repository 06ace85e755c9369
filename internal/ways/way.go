// Package ways finds the guidance that bears on a prompt, a command, a file or a
// state. It reads the way files of agent-ways.
//
// [Load] reads the files into a [Catalog], and [Open] does the same through a
// cache. A catalog says which ways an event matches. Whether an agent is then
// given them depends on what it has seen, which is package deliver's business.
package ways

import (
	"math"
	"path"
	"strings"
)

// The roots that ways come from, strongest first.
const (
	Project   = "project"
	User      = "user"
	Framework = "framework"
	Builtin   = "builtin"
)

// The state triggers.
const (
	SessionStart     = "session-start"
	ContextThreshold = "context-threshold"
	FileExists       = "file-exists"
)

// A Scope is a set of kinds of agent.
type Scope int

// The kinds of agent.
const (
	Agent Scope = 1 << iota
	Subagent
	Teammate
)

var scopeNames = []string{"agent", "subagent", "teammate"}

// ParseScope reads the name of one kind of agent.
func ParseScope(name string) (Scope, bool) {
	scope, _ := scopeOf([]string{name})
	return scope, scope != 0
}

// Names lists the kinds in the set.
func (s Scope) Names() (names []string) {
	for i, name := range scopeNames {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// A Way is a piece of guidance and its triggers. Its body stays in its file
// until it fires.
type Way struct {
	ID, Root, Path string
	// IsCheck marks a short reminder before a tool call, which has the id of its way.
	IsCheck bool
	Off     string // why it is switched off, or ""

	Title, Description, Vocabulary string

	Pattern, Commands, Files, Tool Pattern
	Strict, Gate                   bool
	ToolEvents                     string // separated by spaces
	State                          string
	Threshold                      float64 // a percentage of the context, or the score that a check needs
	Glob                           string  // for FileExists

	OnlyProject, OnlyWith string // the when block
	Scope                 Scope

	Refire       float64 // a fraction of the context window
	RefireTokens int     // in its place, from a legacy curve
	Macro        string  // prepend or append, if there is a script too
	Postcheck    bool
	Stages       int // more than 0 for a strategy
}

// Domain is the first segment of the id.
func (w *Way) Domain() string {
	domain, _, _ := strings.Cut(w.ID, "/")
	return domain
}

// Ancestors returns the ids above a way's, nearest first. Some may name no way.
func (w *Way) Ancestors() (ids []string) {
	for id := path.Dir(w.ID); id != "." && id != "/"; id = path.Dir(id) {
		ids = append(ids, id)
	}
	return ids
}

func (w *Way) descendsFrom(other *Way) bool { return strings.HasPrefix(w.ID, other.ID+"/") }

// hasAlias reports whether the way can be matched by meaning.
func (w *Way) hasAlias() bool { return w.Description != "" && w.Vocabulary != "" }

// byMeaning reports whether a prompt can fire it by meaning.
func (w *Way) byMeaning() bool { return w.hasAlias() && w.Off == "" && !w.IsCheck }

// Wait is how many tokens must pass before a way that has fired some times may fire again.
func (w *Way) Wait(window, fires int, backoff float64) int {
	wait := math.Round(w.Refire * float64(window))
	if w.RefireTokens > 0 {
		wait = float64(w.RefireTokens)
	}
	return int(min(max(1, wait)*math.Pow(backoff, float64(max(0, fires-1))), math.MaxInt32))
}

// A Lane is one kind of trigger.
type Lane string

// The lanes. A state trigger's lane is its own name.
const (
	ByKeyword   Lane = "keyword"
	ByMeaning   Lane = "semantic"
	ByCommand   Lane = "command"
	ByFile      Lane = "file"
	ByTool      Lane = "tool"
	ByPostcheck Lane = "postcheck"
	ByCheck     Lane = "check"    // it came along with its check
	ByDispatch  Lane = "dispatch" // a subagent's assignment matched
)

// Lanes lists the ways in which a way can fire.
func (w *Way) Lanes() []Lane {
	lanes := []Lane{}
	add := func(lane Lane, has bool) {
		if has {
			lanes = append(lanes, lane)
		}
	}
	add(ByKeyword, w.Pattern.Source != "")
	add(ByMeaning, w.hasAlias())
	add(ByCommand, w.Commands.Source != "")
	add(ByFile, w.Files.Source != "")
	add(ByTool, w.Tool.Source != "")
	add(Lane(w.State), w.State != "")
	add(ByPostcheck, w.Postcheck)
	return lanes
}

// A Problem is something that lint reports. An Error means that the way was skipped.
type Problem struct {
	Check    string `json:"check"`
	Severity string `json:"severity"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Detail   string `json:"detail"`
}

// The severities.
const (
	Error   = "error"
	Warning = "warning"
	Note    = "note"
)
