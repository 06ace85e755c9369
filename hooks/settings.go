package hooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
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

// allowed are the commands that an agent may run unasked: those that record and
// those that read. Whatever publishes, vouches or deletes is left to the user.
func allowed() (rules []string) {
	const commands = "decide,reject,learn,update,snapshot,sync,show,restore,log,diff,search,why,map," +
		"ways list,ways show,ways match,ways lint,ways stats"
	for command := range strings.SplitSeq(commands, ",") {
		rules = append(rules, "Bash(git know "+command+":*)")
	}
	return rules
}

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
	if s.receipt, s.installed = safefile.Load[receipt](receiptPath); data == nil {
		s.receipt, s.installed = receipt{}, false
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

// hookLine is the shell command that runs this program's hook.
func hookLine() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	// A package manager's link outlives the versioned directory that it points into.
	if link, onPath := programOnPath(); onPath {
		program = link
	}
	program = filepath.ToSlash(program)
	if !plainPath().MatchString(program) {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	return program + hookSuffix, nil
}

// programOnPath returns the git-know that `git know` runs, and whether that is this program.
func programOnPath() (string, bool) {
	link, lookErr := exec.LookPath("git-know")
	program, ownErr := os.Executable()
	linkInfo, linkErr := os.Stat(link)
	ownInfo, statErr := os.Stat(program)
	return link, errors.Join(lookErr, ownErr, linkErr, statErr) == nil && os.SameFile(linkInfo, ownInfo)
}

var (
	plainPath = plain.Pattern(`^[\w./+:@-]+$`)
	ourLine   = plain.Pattern(`(?:git[- ]know|/know)(?:\.exe)?['"]? hook \|\| true$`)
	// knowhook's program is called know.
	knowhookLine = plain.Pattern(`knowhook|(?:^|[\s/"'])know["']?\s+(?:_?hooks?|track|snapshot|restore|sync)`)
)

func (s *settingsFile) isOurs(hook hookCommand) bool {
	return ourLine().MatchString(hook.Command) || hook.Command != "" && hook.Command == s.receipt.Command
}

func (s *settingsFile) groups(event string) (groups []hookGroup) {
	for _, item := range s.file.Items("/hooks/" + event) {
		var group hookGroup
		_ = json.Unmarshal(item, &group) // a group of another shape is not ours, and keeps its place in the list
		groups = append(groups, group)
	}
	return groups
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
		var rule string
		_ = json.Unmarshal(item, &rule) // likewise
		rules = append(rules, rule)
	}
	return rules
}

// add puts in the hooks and permissions that are missing or out of date.
func (s *settingsFile) add(line string) error {
	fresh := !s.installed && !s.hasHook(s.isOurs)
	for _, h := range handlers() {
		current := func(group hookGroup, hook hookCommand) bool {
			return group.Matcher == h.matcher && hook.Command == line
		}
		if s.removeHooks(h.event, current) {
			continue
		}
		group, err := json.Marshal(hookGroup{h.matcher, []hookCommand{{"command", line, hookTimeout}}})
		if err == nil {
			err = s.file.Append("/hooks/"+h.event, group)
		}
		if err != nil {
			return s.explain(err)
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
