package claude

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/jsonedit"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

const (
	// Exit 2 would block a compaction, and is how a Go program dies.
	hookSuffix = " hook || true"
	// In seconds; a backstop well beyond every handler's own deadline.
	hookTimeout = 15
	allowList   = "/permissions/allow"
)

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string  `json:"type"`
	Command string  `json:"command"`
	Timeout float64 `json:"timeout,omitempty"`
}

// A receipt records one installation, for uninstalling it exactly.
type receipt struct {
	jsonedit.Receipt
	Command string   `json:"command"`
	Theirs  []string `json:"theirs,omitempty"` // the rules of ours that the user already had
}

// A settingsFile is one that hooks can be installed in.
type settingsFile struct {
	path, receiptPath string
	file              *jsonedit.File
	receipt           receipt
	installed         bool // there is a receipt
}

func openSettings(path, receiptPath string) (*settingsFile, error) {
	data, err := safefile.Read(path)
	if err != nil {
		return nil, err
	}
	s := &settingsFile{path: path, receiptPath: receiptPath}
	if data != nil { // the receipt of a file that is gone says nothing
		s.receipt, s.installed = safefile.Load[receipt](receiptPath)
	}
	s.file, err = jsonedit.Parse(data, s.receipt.Receipt)
	return s, s.explain(err)
}

func (s *settingsFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w; mend the file and run this again (nothing was changed)", s.path, err)
}

// hookLine is the shell command that runs a program's hook.
func hookLine(program string) string {
	program = filepath.ToSlash(program)
	if !plainPath().MatchString(program) {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	return program + hookSuffix
}

// programOf undoes hookLine. A line that the user has rewritten is the shell's to interpret, and is taken to work.
func programOf(line string) (program string, runs bool) {
	program = strings.TrimSuffix(line, hookSuffix)
	if len(program) > 2 && program[0] == '\'' && program[len(program)-1] == '\'' {
		program = strings.ReplaceAll(program[1:len(program)-1], `'\''`, "'")
	} else if !plainPath().MatchString(program) {
		return program, true
	}
	_, err := exec.LookPath(program)
	return program, err == nil
}

var (
	plainPath = plain.Pattern(`^[\w./+:@-]+$`)
	ourLine   = plain.Pattern(`(?:git[- ]know|/know)(?:\.exe)?['"]? hook \|\| true$`)
	// knowhook's program is called know.
	knowhookLine = plain.Pattern(`knowhook|(?:^|[\s/"'])know["']?\s+(?:_?hooks?|track|snapshot|restore|sync)`)
)

func (s *settingsFile) isOurs(hook hookCommand) bool {
	return ourLine().MatchString(hook.Command) || (hook.Command != "" && hook.Command == s.receipt.Command)
}

func (s *settingsFile) groups(event string) (groups []hookGroup) {
	for _, item := range s.file.Items("/hooks/" + event) {
		groups = append(groups, fields[hookGroup](item)) // one of another shape is not ours, and keeps its place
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
	for _, item := range s.file.Items(allowList) {
		rules = append(rules, fields[string](item))
	}
	return rules
}

// add puts in the hooks and permissions that are missing or out of date.
func (s *settingsFile) add(line string) error {
	fresh := !s.installed && !s.hasHook(s.isOurs)
	for _, event := range hookedEvents {
		current := func(group hookGroup, hook hookCommand) bool {
			return group.Matcher == event.matcher && hook.Command == line
		}
		if s.removeHooks(event.name, current) {
			continue
		}
		if err := s.addHook(event, line); err != nil {
			return err
		}
	}
	s.receipt.Command = line
	for _, rule := range allowed() {
		if !slices.Contains(s.rules(), rule) {
			if err := s.file.Append(allowList, json.RawMessage(`"`+rule+`"`)); err != nil {
				return s.explain(err)
			}
		} else if fresh {
			s.receipt.Theirs = append(s.receipt.Theirs, rule)
		}
	}
	return nil
}

func (s *settingsFile) addHook(event hookedEvent, line string) error {
	group, _ := json.Marshal(hookGroup{event.matcher, []hookCommand{{"command", line, hookTimeout}}}) // these always encode
	return s.explain(s.file.Append("/hooks/"+event.name, group))
}

func (s *settingsFile) repoint(program string) error {
	line := hookLine(program)
	for _, event := range hookedEvents {
		if len(s.ourHooks(event.name)) == 0 {
			continue
		}
		s.removeHooks(event.name, nil)
		if err := s.addHook(event, line); err != nil {
			return err
		}
	}
	s.receipt.Command = line
	if s.installed {
		if err := s.saveReceipt(); err != nil {
			return err
		}
	}
	_, err := s.save()
	return err
}

// remove takes out what add put in, and reports whether there was anything.
func (s *settingsFile) remove() bool {
	if !s.installed && !s.hasHook(s.isOurs) {
		return false
	}
	for i, rule := range slices.Backward(s.rules()) {
		if slices.Contains(allowed(), rule) && !slices.Contains(s.receipt.Theirs, rule) {
			s.file.Remove(allowList, i)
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

func (s *settingsFile) saveReceipt() error {
	s.receipt.Receipt = s.file.Receipt
	return safefile.Save(s.receiptPath, s.receipt)
}
