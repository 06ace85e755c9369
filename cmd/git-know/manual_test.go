package main

import (
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/manual"
	"github.com/git-know/git-know/internal/safefile"
)

var rewriteDocs = flag.Bool("update", false, "write the generated parts of the docs again")

func commandTree() *cobra.Command { return newCLI(os.Stdin, io.Discard, io.Discard).rootCommand() }

func TestCommandsPage(t *testing.T) {
	const path = "../../docs/commands.md"
	page := []byte(manual.Markdown(commandTree()))
	if *rewriteDocs {
		if err := safefile.Write(path, page, safefile.Public); err != nil {
			t.Fatal(err)
		}
	}
	if !safefile.Holds(path, page) {
		t.Error("docs/commands.md is out of date; run `make docs`")
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	var names []string
	for _, cmd := range manual.Commands(commandTree()) {
		names = append(names, nameOf(cmd))
		script, err := syntax.NewParser().Parse(strings.NewReader(cmd.Example), cmd.CommandPath())
		if err != nil || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself, or a broken one (%v)", cmd.CommandPath(), err)
			continue
		}
		syntax.Walk(script, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "git" && call.Args[1].Lit() == "know" {
				if err := parseExample(call.Args[2:]); err != nil {
					t.Errorf("line %d of the examples of %s: %v", call.Pos().Line(), cmd.CommandPath(), err)
				}
			}
			return true
		})
	}
	for _, name := range pagedCommands {
		if !slices.Contains(names, name) {
			t.Errorf("%q is paged, but is no command", name)
		}
	}
}

func parseExample(words []*syntax.Word) error {
	var args []string
	for _, word := range words {
		if word.Lit() == "" {
			args = append(args, "quoted")
		} else {
			args = append(args, word.Lit())
		}
	}
	cmd, rest, err := commandTree().Find(args)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestEveryKindIsInTheGlossary(t *testing.T) {
	glossary, err := os.ReadFile("../../docs/glossary.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range gitstore.Kinds() {
		if !strings.Contains(strings.ToLower(string(glossary)), "\n| "+string(kind)+" |") {
			t.Errorf("the glossary does not say what a %s is", kind)
		}
	}
}
