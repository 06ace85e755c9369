// Package manual derives the man pages and docs/commands.md from the commands'
// own help, and holds the shells' completion scripts.
package manual

import (
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/git-know/git-know/internal/safefile"
)

// Cobra's own scripts complete a program, and not a subcommand of git. These ask the same hidden command.
//
//go:embed shells
var shells embed.FS

// completionPaths say where each shell looks, below a directory such as /usr/share.
var completionPaths = map[string]string{
	"bash": "bash-completion/completions/git-know",
	"zsh":  "zsh/site-functions/_git-know",
	"fish": "fish/vendor_conf.d/git-know.fish",
}

// Completion returns a shell's completion script.
func Completion(shell string) ([]byte, error) {
	if completionPaths[shell] == "" {
		return nil, fmt.Errorf("the shell %q is not one of bash, zsh and fish", shell)
	}
	return shells.ReadFile("shells/git-know." + shell)
}

// Write puts the man pages and the completion scripts below a directory such as /usr/share.
func Write(root *cobra.Command, dir string) error {
	for _, cmd := range Commands(root) {
		if err := safefile.Write(filepath.Join(dir, "man", "man1", pageName(cmd)+".1"), []byte(manPage(cmd)), safefile.Public); err != nil {
			return err
		}
	}
	for shell, path := range completionPaths {
		script, err := Completion(shell)
		if err := errors.Join(err, safefile.Write(filepath.Join(dir, path), script, safefile.Public)); err != nil {
			return err
		}
	}
	return nil
}

// Commands lists a command and the visible ones below it, in the order of the help.
func Commands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			all = append(all, Commands(sub)...)
		}
	}
	return all
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// groupTitle returns the heading under which the help lists a command.
func groupTitle(cmd *cobra.Command) string {
	for _, group := range cmd.Parent().Groups() {
		if group.ID == cmd.GroupID {
			return strings.TrimSuffix(group.Title, ":")
		}
	}
	return ""
}

func synopsis(cmd *cobra.Command) string { return strings.TrimSuffix(cmd.UseLine(), " [flags]") }

// A block is a paragraph of a help text, or lines that are shown as they are.
type block struct {
	text     string
	verbatim bool
}

// description splits a command's help at blank lines. What is indented is verbatim.
func description(cmd *cobra.Command) (blocks []block) {
	text := cmd.Long
	if text == "" {
		text = cmd.Short + "."
	}
	for part := range strings.SplitSeq(text, "\n\n") {
		blocks = append(blocks, block{unindent(part), strings.HasPrefix(part, "  ")})
	}
	return blocks
}

func unindent(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "  "), "\n  ", "\n")
}

// An option is a flag as it is typed, and what it does.
type option struct{ form, usage string }

// options lists a command's flags. Those that every command has are listed for the root alone.
func options(cmd *cobra.Command) (all []option) {
	add := func(flag *pflag.Flag) {
		if flag.Hidden || cmd.HasParent() && (flag.Name == "help" || cmd.Root().PersistentFlags().Lookup(flag.Name) == flag) {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		form := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
		if flag.Shorthand != "" {
			form = "-" + flag.Shorthand + ", " + form
		}
		switch flag.DefValue {
		case "", "0", "false", "[]":
		default:
			usage += " (default: " + flag.DefValue + ")"
		}
		all = append(all, option{form, usage})
	}
	if !cmd.HasParent() {
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	return all
}
