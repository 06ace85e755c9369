package hookfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/jsonedit"
	"github.com/git-know/git-know/internal/safefile"
)

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string  `json:"type"`
	Command string  `json:"command"`
	Timeout float64 `json:"timeout,omitempty"`
	// ContextLimit is a pointer, since 0 means that there is none.
	ContextLimit *int `json:"additionalContextLimit,omitempty"`
}

// A settingsFile is one that holds the user's settings, and that hooks can be installed in.
type settingsFile struct {
	spec      *Settings
	path      string
	file      *jsonedit.File
	receipt   *receipt
	installed bool // the receipt is for this file
}

func openSettings(spec *Settings, path string, r *receipt, hasReceipt bool) (*settingsFile, error) {
	data, err := safefile.Read(path)
	if err != nil {
		return nil, err
	}
	if data == nil { // the receipt of a file that is gone says nothing
		*r = receipt{Program: r.Program, Made: r.Made}
	}
	s := &settingsFile{spec: spec, path: path, receipt: r, installed: hasReceipt && r.Command != ""}
	s.file, err = jsonedit.Parse(data, r.Receipt)
	return s, s.explain(err)
}

func (s *settingsFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w; mend the file and run this again (nothing was changed)", s.path, err)
}

func (s *settingsFile) isOurs(hook hookCommand) bool {
	return ourLine().MatchString(hook.Command) || (hook.Command != "" && hook.Command == s.receipt.Command)
}

func (s *settingsFile) groups(event string) (groups []hookGroup) {
	for _, item := range s.file.Items("/hooks/" + event) {
		groups = append(groups, jsonl.Fields[hookGroup](item)) // one of another shape is not ours, and keeps its place
	}
	return groups
}

// An ourHook is one of our hooks as a file has it.
type ourHook struct{ matcher, line string }

func (s *settingsFile) ourHooks(event string) (found []ourHook) {
	for _, group := range s.groups(event) {
		for _, hook := range group.Hooks {
			if s.isOurs(hook) {
				found = append(found, ourHook{group.Matcher, hook.Command})
			}
		}
	}
	return found
}

func (s *settingsFile) hasHook(matches func(hookCommand) bool) bool {
	return slices.ContainsFunc(s.file.Keys("/hooks"), func(event string) bool {
		return slices.ContainsFunc(s.groups(event), func(group hookGroup) bool { return slices.ContainsFunc(group.Hooks, matches) })
	})
}

func (s *settingsFile) hasKnowhook() bool {
	return s.hasHook(func(hook hookCommand) bool {
		return !s.isOurs(hook) && !strings.Contains(hook.Command, "git know") && knowhookLine().MatchString(hook.Command)
	})
}

// removeHooks takes our hooks for an event out, except those that keep accepts.
// It reports whether it kept any.
func (s *settingsFile) removeHooks(event string, keep func(hookGroup, hookCommand) bool) (kept bool) {
	for g, group := range slices.Backward(s.groups(event)) {
		left := len(group.Hooks)
		for h, hook := range slices.Backward(group.Hooks) {
			switch {
			case !s.isOurs(hook):
			case keep != nil && !kept && keep(group, hook):
				kept = true
			case left == 1:
				s.file.Remove("/hooks/"+event, g)
			default: // the user has put hooks of their own beside it
				s.file.Remove(fmt.Sprintf("/hooks/%s/%d/hooks", event, g), h)
				left--
			}
		}
	}
	return kept
}

func (s *settingsFile) rules() (rules []string) {
	if s.spec.AllowList == "" {
		return nil
	}
	for _, item := range s.file.Items(s.spec.AllowList) {
		rules = append(rules, jsonl.Fields[string](item))
	}
	return rules
}

// add puts in the hooks and permissions that are missing or out of date.
func (s *settingsFile) add(program string) error {
	line := Line(program, s.spec.Arguments...)
	fresh := !s.installed && !s.hasHook(s.isOurs)
	for _, event := range s.spec.Events {
		current := func(group hookGroup, hook hookCommand) bool {
			return group.Matcher == event.Matcher && hook.Command == line
		}
		if s.removeHooks(event.Name, current) {
			continue
		}
		if err := s.addHook(event, line); err != nil {
			return err
		}
	}
	s.receipt.Command = line
	for _, rule := range s.spec.Allowed {
		if !slices.Contains(s.rules(), rule) {
			if err := s.file.Append(s.spec.AllowList, json.RawMessage(`"`+rule+`"`)); err != nil {
				return s.explain(err)
			}
		} else if fresh {
			s.receipt.Theirs = append(s.receipt.Theirs, rule)
		}
	}
	return nil
}

func (s *settingsFile) addHook(event Event, line string) error {
	hook := hookCommand{Type: "command", Command: line, Timeout: cmp.Or(event.Timeout, s.spec.Timeout), ContextLimit: event.ContextLimit}
	group, _ := json.Marshal(hookGroup{event.Matcher, []hookCommand{hook}}) // these always encode
	return s.explain(s.file.Append("/hooks/"+event.Name, group))
}

// repoint makes the hooks that are there run another program.
func (s *settingsFile) repoint(program string) error {
	line := Line(program, s.spec.Arguments...)
	for _, event := range s.spec.Events {
		if len(s.ourHooks(event.Name)) == 0 {
			continue
		}
		s.removeHooks(event.Name, nil)
		if err := s.addHook(event, line); err != nil {
			return err
		}
	}
	s.receipt.Command = line
	return nil
}

// remove takes out what add put in, and reports whether there was anything.
func (s *settingsFile) remove() bool {
	if !s.installed && !s.hasHook(s.isOurs) {
		return false
	}
	for i, rule := range slices.Backward(s.rules()) {
		if slices.Contains(s.spec.Allowed, rule) && !slices.Contains(s.receipt.Theirs, rule) {
			s.file.Remove(s.spec.AllowList, i)
		}
	}
	for _, event := range s.file.Keys("/hooks") {
		s.removeHooks(event, nil)
	}
	return true
}

// save writes the file, and reports whether that changed it.
func (s *settingsFile) save() (changed bool, err error) {
	data := s.file.Bytes()
	if data == nil {
		return true, safefile.Remove(s.path)
	}
	return !safefile.Holds(s.path, data), safefile.Write(s.path, data, safefile.Public)
}

// hookLines returns the commands of all hooks in the text of a settings file.
func hookLines(text string) (lines []string) {
	type hook struct {
		Command string
		Args    []string
	}
	type file struct {
		Hooks map[string][]struct{ Hooks []hook }
	}
	for _, groups := range jsonl.Fields[file](json.RawMessage(text)).Hooks {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				lines = append(lines, hook.Command+" "+strings.Join(hook.Args, " "))
			}
		}
	}
	return lines
}
