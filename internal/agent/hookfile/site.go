package hookfile

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/jsonedit"
	"github.com/git-know/git-know/internal/safefile"
)

// A receipt records one installation, for uninstalling it exactly.
type receipt struct {
	jsonedit.Receipt
	Command string   `json:"command"`
	Program string   `json:"program,omitempty"`
	Theirs  []string `json:"theirs,omitempty"` // the rules of ours that the user already had
	Made    []string `json:"made,omitempty"`   // the directories that did not exist, from the site's
}

// A site is a directory that can hold an installation: a work tree, or the user's directory.
type site struct {
	layout Layout
	scope  agent.Scope
	dir    string
	tree   *gitstore.Repo // nil for the user's scope

	receiptPath string
	receipt     receipt
	installed   bool // there is a receipt

	settings *settingsFile // nil if the client has none in this scope
}

func (l Layout) localReceipt(tree *gitstore.Repo) string {
	name := "install-" + l.Client + ".json"
	if l.Settings != nil && len(l.Settings.Arguments) == 0 { // the default client's has the name that the first release gave it
		name = "install.json"
	}
	return filepath.Join(tree.TreeStateDir(), name)
}

func (l Layout) openLocal(tree *gitstore.Repo) (*site, error) {
	s := &site{layout: l, scope: agent.Local, dir: tree.Root(), tree: tree, receiptPath: l.localReceipt(tree)}
	return s, s.open()
}

func (l Layout) openUser() (*site, error) {
	dir, err := l.UserDir()
	s := &site{layout: l, scope: agent.User, dir: dir, receiptPath: filepath.Join(dir, "git-know.json")}
	if err != nil {
		return s, err
	}
	return s, s.open()
}

func (s *site) open() (err error) {
	s.receipt, s.installed = safefile.Load[receipt](s.receiptPath)
	name := s.layout.settingsName(s.scope)
	if name == "" {
		return nil
	}
	s.settings, err = openSettings(s.layout.Settings, s.abs(name), &s.receipt, s.installed)
	return err
}

func (s *site) abs(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// hooksPath returns the file that has the hooks.
func (s *site) hooksPath() string {
	name := s.layout.settingsName(s.scope)
	if files := s.layout.ownFiles(s.scope, ""); len(files) > 0 {
		name = cmp.Or(name, files[0].Path)
	}
	return s.abs(name)
}

// isOurs reports whether a file is one that we wrote, and not the user's of the same name.
func isOurs(path string) bool {
	text, _ := safefile.Read(path) // one that cannot be read is left alone
	return strings.Contains(string(text), "git know") || strings.Contains(string(text), "git-know")
}

// hasOurs reports whether any of our hooks or files is here.
func (s *site) hasOurs() bool {
	if s.settings != nil && s.settings.hasHook(s.settings.isOurs) {
		return true
	}
	return slices.ContainsFunc(s.layout.ownFiles(s.scope, ""), func(file File) bool { return isOurs(s.abs(file.Path)) })
}

// write saves the settings as they have been edited, if they have been, and our own files.
func (s *site) write(program string, withSettings bool) (changed bool, err error) {
	files := s.layout.ownFiles(s.scope, program)
	s.receipt.Program = program
	s.noteNewDirs(s.hooksPath())
	for _, file := range files {
		s.noteNewDirs(s.abs(file.Path))
	}
	// The receipt goes first: one without hooks is harmless, hooks without one are not undone exactly.
	if err := s.saveReceipt(); err != nil {
		return false, err
	}
	for _, file := range files {
		changed = changed || !safefile.Holds(s.abs(file.Path), []byte(file.Text))
		if err := safefile.Write(s.abs(file.Path), []byte(file.Text), safefile.Public); err != nil {
			return changed, err
		}
	}
	if !withSettings {
		return changed, nil
	}
	edited, err := s.settings.save()
	return changed || edited, err
}

func (s *site) saveReceipt() error {
	if s.settings != nil {
		s.receipt.Receipt = s.settings.file.Receipt
	}
	return safefile.Save(s.receiptPath, s.receipt)
}

// noteNewDirs adds to the receipt the directories that writing a file will make.
func (s *site) noteNewDirs(file string) {
	for dir := filepath.Dir(file); !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name, err := filepath.Rel(s.dir, dir)
		if err == nil && !slices.Contains(s.receipt.Made, name) {
			s.receipt.Made = append(s.receipt.Made, name)
		}
	}
}

// clear takes out all that write put in, and reports whether there was anything.
func (s *site) clear() (changed bool, err error) {
	if s.settings != nil && s.settings.remove() {
		changed = true
		if _, err := s.settings.save(); err != nil {
			return false, err
		}
	}
	for _, file := range s.layout.ownFiles(s.scope, "") {
		if s.installed && isOurs(s.abs(file.Path)) { // without a receipt it may be a copy that git tracks
			changed = true
			err = errors.Join(err, safefile.Remove(s.abs(file.Path)))
		}
	}
	if err != nil {
		return changed, err
	}
	err = safefile.Remove(s.receiptPath)
	s.removeMadeDirs()
	return changed, err
}

func (s *site) removeMadeDirs() {
	var dirs []string
	for _, name := range s.receipt.Made {
		dirs = append(dirs, s.abs(name))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Backward(dirs) { // each before its parent
		_ = syscall.Rmdir(dir) // succeeds only if it is empty, and is no link
	}
}
