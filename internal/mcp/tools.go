package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxResults is the most that a tool lists.
const maxResults = 50

func (s *server) addTools() {
	add[restoreRequest](s, "restore", reads, "Get the briefing: the task, rules, decisions and dead ends in force here, what has changed lately, "+
		"and what the last session in this work tree did. Call it when you start, and when you have lost context.")
	add[searchRequest](s, "search", reads, "Find decisions, dead ends, lessons, articles, and what was said and run in earlier sessions. "+
		"It returns the best passages; those with all of the words come first.")
	add[sessionsRequest](s, "sessions", reads, "List the earlier sessions in this repository, newest first, with what each left open. "+
		"With an id, read that one turn by turn. Call it when the user refers to earlier work.")
	add[showRequest](s, "show", reads, "Read the whole of a record or an article that another tool named. With no id, list the task, goals, rules and steps.")
	add[whyRequest](s, "why", reads, "Get the decisions, the session and request, and the commit behind a file, some lines, a directory or a commit.")
	add[mapRequest](s, "map", reads, "See which files a file needs, or which need it, with the symbols used. With no path, get an overview of the repository.")
	add[recordRequest](s, "record", writes, "Record a decision, a dead end or a lesson, in one sentence that a stranger could use. "+
		"Do not record routine edits or secrets: teammates may read it.")
	add[amendRequest](s, "amend", writes, "Correct the wording, reason or files of a decision, a dead end or a lesson. Give only what changes. "+
		"If the decision itself has changed, call record with replaces.")
	add[updateRequest](s, "update", writes, "Set the current task, its status and its steps, or add a goal or a rule. Give only what changes.")
}

// A commandLine is the arguments of git-know. No value can pass for a flag in it.
type commandLine []string

func (c commandLine) with(flag string, values ...string) commandLine {
	for _, value := range values {
		if value != "" {
			c = append(c, "--"+flag+"="+withoutNUL(value))
		}
	}
	return c
}

func (c commandLine) number(flag string, n int) commandLine {
	if n == 0 {
		return c
	}
	return c.with(flag, strconv.Itoa(n))
}

func (c commandLine) when(flag string, set bool) commandLine {
	if !set {
		return c
	}
	return append(c, "--"+flag)
}

func (c commandLine) on(operand string) commandLine {
	if operand == "" {
		return c
	}
	return append(c, "--", withoutNUL(operand))
}

// withoutNUL drops the one character that an argument cannot hold.
func withoutNUL(value string) string { return strings.ReplaceAll(value, "\x00", "") }

func required(field, value string) error {
	if strings.TrimSpace(withoutNUL(value)) == "" {
		return fmt.Errorf("%q is empty", field)
	}
	return nil
}

type restoreRequest struct {
	Session string `json:"session,omitempty" jsonschema:"brief on the session with this id, to take up its work"`
	Since   string `json:"since,omitempty" jsonschema:"list the changes since this commit, snapshot id or time, such as yesterday"`
	At      string `json:"at,omitempty" jsonschema:"tell what was known when this commit was made"`
	From    string `json:"from,omitempty" jsonschema:"take over the work of this author or branch"`
	Budget  int    `json:"budget,omitempty" jsonschema:"the most tokens to return, up to 4000; usually 1000"`
	place
}

func (r restoreRequest) commandLine() (commandLine, error) {
	const maxBudget = 4000 // a briefing drops its least items to fit, which is better than a cut reply
	return commandLine{"restore"}.with("session", r.Session).with("since", r.Since).with("at", r.At).with("from", r.From).
		number("budget", min(r.Budget, maxBudget)), nil
}

type searchRequest struct {
	Words    string `json:"words" jsonschema:"a few words or a question; any form of each matches"`
	Kind     string `json:"kind,omitempty" jsonschema:"only this kind, such as decision, rejection, lesson, article, message or turn"`
	Since    string `json:"since,omitempty" jsonschema:"only from this time on, such as yesterday or 2026-03-14"`
	Until    string `json:"until,omitempty" jsonschema:"only up to this time"`
	Branch   string `json:"branch,omitempty" jsonschema:"only what was made on this branch"`
	Session  string `json:"session,omitempty" jsonschema:"only in the session whose id starts so"`
	File     string `json:"file,omitempty" jsonschema:"only records about this file or directory, and turns that edited or read it"`
	AllWords bool   `json:"all_words,omitempty" jsonschema:"only what has every word"`
	Limit    int    `json:"limit,omitempty" jsonschema:"the most results, up to 50; 10 by default"`
	place
}

func (r searchRequest) commandLine() (commandLine, error) {
	limit := min(cmp.Or(max(r.Limit, 0), 10), maxResults)
	line := commandLine{"search"}.with("kind", r.Kind).with("since", r.Since).with("until", r.Until).with("branch", r.Branch).
		with("session", r.Session).with("file", r.File).when("all-words", r.AllWords).number("max-count", limit)
	return line.on(r.Words), required("words", r.Words)
}

type sessionsRequest struct {
	ID     string `json:"id,omitempty" jsonschema:"a session's id, or the start of it, to read that session"`
	Turn   string `json:"turn,omitempty" jsonschema:"with an id: one turn in full, such as 4 or last, or some abridged, such as 4-9 or 4-"`
	Skip   int    `json:"skip,omitempty" jsonschema:"leave out this many lines, to read on where a reply was cut"`
	Since  string `json:"since,omitempty" jsonschema:"list only those at work since this time, such as yesterday or 2026-03-14"`
	Branch string `json:"branch,omitempty" jsonschema:"list only those that were on this branch"`
	Agent  string `json:"agent,omitempty" jsonschema:"list only those of this agent, such as claude"`
	File   string `json:"file,omitempty" jsonschema:"list only those that changed this file, or one inside this directory"`
	All    bool   `json:"all,omitempty" jsonschema:"also list the trivial ones, such as a greeting"`
	Limit  int    `json:"limit,omitempty" jsonschema:"the most sessions to list, up to 50; 10 by default"`
	place
}

func (r sessionsRequest) commandLine() (commandLine, error) {
	return commandLine{"sessions"}.with("turn", r.Turn).with("since", r.Since).with("branch", r.Branch).with("agent", r.Agent).
		with("file", r.File).when("all", r.All).number("max-count", min(max(r.Limit, 0), maxResults)).on(r.ID), nil
}

func (r sessionsRequest) linesToSkip() int { return max(r.Skip, 0) }

type showRequest struct {
	ID string `json:"id,omitempty" jsonschema:"a record's id, such as D7f3ka, or an article's path, such as concepts/token-refresh"`
	place
}

func (r showRequest) commandLine() (commandLine, error) { return commandLine{"show"}.on(r.ID), nil }

type whyRequest struct {
	Target string `json:"target" jsonschema:"PATH, PATH:LINE, PATH:FIRST-LAST or a commit"`
	place
}

func (r whyRequest) commandLine() (commandLine, error) {
	return commandLine{"why"}.on(r.Target), required("target", r.Target)
}

type mapRequest struct {
	Path    string `json:"path,omitempty" jsonschema:"a file or a directory"`
	Reverse bool   `json:"reverse,omitempty" jsonschema:"show what needs the path, and so what a change to it may break"`
	Depth   int    `json:"depth,omitempty" jsonschema:"how many steps to follow; 1 by default"`
	place
}

func (r mapRequest) commandLine() (commandLine, error) {
	if r.Path == "" {
		return commandLine{"map"}, nil
	}
	return commandLine{"map"}.when("reverse", r.Reverse).number("depth", cmp.Or(r.Depth, 1)).on(r.Path), nil
}

type recordRequest struct {
	Kind     string   `json:"kind" jsonschema:"decision, rejection (a dead end) or lesson"`
	Text     string   `json:"text" jsonschema:"what was decided, ruled out or learned"`
	Reason   string   `json:"reason,omitempty" jsonschema:"why"`
	Files    []string `json:"files,omitempty" jsonschema:"the files or directories that it is about"`
	Rejected []string `json:"rejected,omitempty" jsonschema:"for a decision, the alternatives that were turned down"`
	Replaces []string `json:"replaces,omitempty" jsonschema:"for a decision, the ids of the records that it supersedes; with no files it takes theirs"`
	Global   bool     `json:"global,omitempty" jsonschema:"for a decision, it holds on every branch and not only this one"`
	Private  bool     `json:"private,omitempty" jsonschema:"keep it on this machine"`
	place
}

func (r recordRequest) commandLine() (commandLine, error) {
	command := map[string]string{"decision": "decide", "rejection": "reject", "lesson": "learn"}[strings.ToLower(r.Kind)]
	switch {
	case command == "":
		return nil, errors.New(`"kind" is not one of decision, rejection and lesson`)
	case command != "decide" && len(r.Rejected)+len(r.Replaces) > 0:
		return nil, errors.New(`only a decision can have "rejected" or "replaces"`)
	}
	return commandLine{command}.with("reason", r.Reason).with("file", r.Files...).with("reject", r.Rejected...).with("replaces", r.Replaces...).
		when("global", r.Global && command == "decide").when("private", r.Private).on(r.Text), required("text", r.Text)
}

type amendRequest struct {
	ID       string   `json:"id" jsonschema:"the record's id, such as D7f3ka"`
	Text     string   `json:"text,omitempty" jsonschema:"its new wording"`
	Reason   string   `json:"reason,omitempty" jsonschema:"its new reason"`
	Files    []string `json:"files,omitempty" jsonschema:"the files or directories that it is about, in place of those that it has"`
	Replaces []string `json:"replaces,omitempty" jsonschema:"for a decision, the ids of other records that it supersedes"`
	place
}

func (r amendRequest) commandLine() (commandLine, error) {
	line := commandLine{"amend"}.with("reason", r.Reason).with("file", r.Files...).with("replaces", r.Replaces...).on(r.ID)
	if r.Text != "" {
		line = append(line, withoutNUL(r.Text))
	}
	return line, required("id", r.ID)
}

type updateRequest struct {
	Task    string   `json:"task,omitempty" jsonschema:"start a new task"`
	TaskID  string   `json:"task_id,omitempty" jsonschema:"the task's own id, such as a ticket number"`
	Status  string   `json:"status,omitempty" jsonschema:"the task's status: active, skipped or completed"`
	Pending []string `json:"pending,omitempty" jsonschema:"steps still to do"`
	Done    []string `json:"done,omitempty" jsonschema:"finished steps; use a pending step's own words to tick it off"`
	Goals   []string `json:"goals,omitempty" jsonschema:"goals of the project to add"`
	Rules   []string `json:"rules,omitempty" jsonschema:"standing rules that the user has given; each is marked as yours until they confirm it"`
	place
}

func (r updateRequest) commandLine() (commandLine, error) {
	line := commandLine{"update"}.with("task", r.Task).with("task-id", r.TaskID).with("status", r.Status).
		with("pending", r.Pending...).with("done", r.Done...).with("goal", r.Goals...).with("rule", r.Rules...)
	if len(line) == 1 {
		return nil, errors.New(`give something to change, such as "task" or "done"`)
	}
	return line, nil
}
