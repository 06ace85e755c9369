package ways

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

const (
	maxRefire      = 10
	checkThreshold = 2
)

// A parser turns one file's fields into a way, and notes what is wrong with them.
type parser struct {
	way      *Way
	settings *settings
	problems []Problem
	lines    map[string]int // of the fields seen so far
}

func (p *parser) report(severity, check string, line int, format string, args ...any) {
	p.problems = append(p.problems, Problem{check, severity, p.way.Path, max(1, line), fmt.Sprintf(format, args...)})
}

func (p *parser) broken() bool {
	return slices.ContainsFunc(p.problems, func(problem Problem) bool { return problem.Severity == Error })
}

func (p *parser) parse(doc document) {
	w := p.way
	w.Scope = p.settings.defaultScope
	w.ToolEvents = agent.PreToolUse
	p.lines = map[string]int{}
	for _, f := range doc.fields {
		switch first := p.lines[f.Key]; {
		case f.Key == "" && f.Value == "": // comments
		case f.Key == "" || strings.ContainsAny(f.Key, " \t"):
			p.report(Warning, "front-matter", f.Line, "this line is not `key: value`, and is ignored")
		case first != 0:
			p.report(Warning, "front-matter", f.Line, "%s is set on line %d too, and only that one counts", f.Key, first)
		default:
			p.lines[f.Key] = f.Line
			p.field(f)
		}
	}
	w.Title = cmp.Or(plain.Clip(plain.Line(markdown.Title(doc.body)), 120), w.Description, w.ID)
	if w.IsCheck {
		w.Threshold = cmp.Or(w.Threshold, checkThreshold)
		return
	}
	_, stages := splitStages(doc.body)
	w.Stages = len(stages)
	if w.Refire == 0 && w.RefireTokens == 0 {
		w.Refire = p.settings.presets["normal"]
		if p.lines["refire"] == 0 {
			p.report(Note, "refire", 1, "there is no refire, so it is `normal`")
		}
	}
}

func (p *parser) field(f markdown.Field) {
	if f.Value == "" && f.Below == nil {
		return
	}
	w := p.way
	switch f.Key {
	case "description":
		w.Description = f.Text()
	case "vocabulary":
		w.Vocabulary = strings.Join(wordsOf(f), " ")
	case "pattern":
		w.Pattern = p.pattern(f)
	case "commands":
		w.Commands = p.pattern(f)
	case "files":
		w.Files = p.pattern(f)
	case "tool_name":
		w.Tool = p.pattern(f)
	case "tool_event":
		p.toolEvents(f)
	case "pattern_strict":
		w.Strict = p.truth(f)
	case "gate":
		w.Gate = p.truth(f)
	case "trigger":
		p.trigger(f)
	case "threshold":
		w.Threshold = p.number(f, strings.TrimSuffix(f.Text(), "%"))
	case "path":
		if w.Glob = strings.TrimPrefix(f.Text(), "./"); !doublestar.ValidatePattern(w.Glob) {
			p.report(Error, "trigger", f.Line, "path is not a valid glob")
		}
	case "when":
		p.when(f)
	case "scope":
		p.scope(f)
	case "refire":
		p.refire(f)
	case "macro":
		if w.Macro = strings.ToLower(f.Text()); w.Macro != "prepend" && w.Macro != "append" {
			w.Macro = ""
			p.report(Warning, "macro", f.Line, "macro is %q, but must be prepend or append; the macro is not run", f.Text())
		}
	case "redisclose", "curve":
		p.legacyCadence(f)
	case "embed_threshold", "repeat", "match", "provenance":
		p.report(Note, "legacy", f.Line, "%s is retired, and is ignored", f.Key)
	case "requires", "scan_exclude", "pattern_keep": // for macros and for other tools
	default:
		p.report(Warning, "unknown-key", f.Line, "%s is not a key of a way, and is ignored", f.Key)
	}
}

func (p *parser) pattern(f markdown.Field) Pattern {
	if len(f.Below) > 0 && f.StartsBelow() {
		p.report(Error, "regex", f.Line, "%s must be one regular expression on this line; join alternatives with |", f.Key)
		return Pattern{}
	}
	pattern, err := newPattern(f.Value)
	if err != nil {
		p.report(Error, "regex", f.Line, "%s: %v", f.Key, err)
	} else if n := len(f.Value); n > 1 && f.Value[0] == f.Value[n-1] && strings.ContainsAny(f.Value[:1], `"'`) {
		p.report(Warning, "regex", f.Line, "%s is not YAML, so its quotes are part of the expression; take them out", f.Key)
	}
	return pattern
}

func (p *parser) truth(f markdown.Field) bool {
	on, known := truth(f.Text())
	if !known {
		p.report(Warning, "value", f.Line, "%s is %q, but must be true or false; it counts as false", f.Key, f.Text())
	}
	return on
}

func (p *parser) number(f markdown.Field, text string) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(n >= 0) || math.IsInf(n, 0) {
		p.report(Warning, "value", f.Line, "%s is %q, but must be a number; it is ignored", f.Key, text)
		return 0
	}
	return n
}

func (p *parser) toolEvents(f markdown.Field) {
	for _, event := range wordsOf(f) {
		if event != agent.PreToolUse && event != agent.PostToolUse && event != agent.PostToolUseFailure {
			p.report(Warning, "value", f.Line, "%s is not PreToolUse, PostToolUse or PostToolUseFailure", event)
		}
	}
	p.way.ToolEvents = strings.Join(wordsOf(f), " ")
}

func (p *parser) trigger(f markdown.Field) {
	switch state := cmp.Or(f.Map()["type"], f.Text()); state {
	case SessionStart, ContextThreshold, FileExists:
		p.way.State = state
	case "attend":
		p.report(Note, "trigger", f.Line, "only the attend monitor of agent-ways raises this trigger, so it never fires here")
	default:
		p.report(Warning, "trigger", f.Line, "trigger is %q, but must be %s, %s or %s; it is ignored", state, SessionStart, ContextThreshold, FileExists)
	}
}

// A condition that cannot be read is an error: without it the way would fire where it must not.
func (p *parser) when(f markdown.Field) {
	block := f.Map()
	p.way.OnlyProject, p.way.OnlyWith = block["project"], block["file_exists"]
	for _, key := range slices.Sorted(maps.Keys(block)) {
		if key != "project" && key != "file_exists" {
			p.report(Error, "when", f.Line, "%s is not a condition; use project or file_exists", key)
		}
	}
	if len(block) == 0 && f.Text() != "" && f.Text() != "{}" {
		p.report(Error, "when", f.Line, "when needs `project:` or `file_exists:` on an indented line below it")
	}
}

func (p *parser) scope(f markdown.Field) {
	scope, unknown := scopeOf(wordsOf(f))
	if p.way.Scope = cmp.Or(scope, p.way.Scope); unknown != "" {
		p.report(Warning, "value", f.Line, "%s is not a scope; use agent, subagent or teammate", unknown)
	}
}

func scopeOf(names []string) (scope Scope, unknown string) {
	for _, name := range names {
		if i := slices.Index(scopeNames, strings.ToLower(name)); i >= 0 {
			scope |= 1 << i
		} else {
			unknown = name
		}
	}
	return scope, unknown
}

func (p *parser) refire(f markdown.Field) {
	text := f.Text()
	fraction, known := p.settings.presets[strings.ToLower(text)]
	if !known {
		var err error
		number, percent := strings.CutSuffix(text, "%")
		if fraction, err = strconv.ParseFloat(number, 64); percent {
			fraction /= 100
		}
		if err != nil || !(fraction >= 0 && fraction <= maxRefire) {
			p.report(Warning, "refire", f.Line, "refire is %q, but must be a fraction of the context window such as 0.15, or one of %s; it counts as normal",
				text, strings.Join(slices.Sorted(maps.Keys(p.settings.presets)), ", "))
			return
		}
	}
	if p.way.Refire, p.way.RefireTokens = fraction, 0; fraction == 0 {
		p.way.RefireTokens = 1
	}
}

func (p *parser) legacyCadence(f markdown.Field) {
	p.report(Note, "legacy", f.Line, "%s is retired; refire takes its place", f.Key)
	if p.lines["refire"] != 0 {
		return
	}
	if f.Key == "redisclose" {
		p.way.Refire = p.number(f, f.Text()) / 100
	} else if curve := f.Map(); curve["type"] == "Exponential" || curve["type"] == "Flat" {
		p.way.RefireTokens = int(min(p.number(f, cmp.Or(curve["half_life"], curve["suppression"])), math.MaxInt32))
	}
}

// review reports what is valid, but cannot do what its author meant.
func (p *parser) review(body string) {
	w := p.way
	switch {
	case strings.TrimSpace(body) == "" && w.Macro == "":
		p.report(Warning, "empty", 1, "there is no text after the front matter, so there is nothing to say")
	case strings.Contains(body, placeholder):
		p.report(Warning, "empty", 1, "it still has the text that `ways new` wrote")
	case len(w.Lanes()) == 0 && p.lines["trigger"] == 0:
		p.report(Warning, "no-trigger", 1, "it has no trigger, and never fires; give it a pattern, commands, files, or both description and vocabulary")
	case w.State == ContextThreshold && (w.Threshold == 0 || w.Threshold > 100):
		p.report(Warning, "trigger", p.lines["trigger"], "%s needs a threshold from 1 to 100, in percent", w.State)
	case w.State == FileExists && w.Glob == "":
		p.report(Warning, "trigger", p.lines["trigger"], "%s needs a path", w.State)
	}
	if w.Gate && w.Commands.Source+w.Files.Source+w.Tool.Source == "" {
		p.report(Warning, "gate", p.lines["gate"], "a gate needs commands, files or tool_name to say which calls it stops")
	}
	if w.Threshold != 0 && w.State != ContextThreshold && !w.IsCheck {
		p.report(Note, "legacy", p.lines["threshold"], "threshold is retired except for %s, and is ignored", ContextThreshold)
	}
	if w.Stages == 0 && len(body) > maxWholeBytes {
		p.report(Warning, "size", 1, "it is too long for one hook call, so the agent may get only its title and the command that shows it; split it into child ways")
	}
}
