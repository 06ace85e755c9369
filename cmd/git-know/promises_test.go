package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/git-know/git-know/internal/dev/scratch"
)

var renewPromises = flag.Bool("promise", false, "add what this version offers to testdata/promises")

// promised returns the lines of a list in testdata/promises. Each is one thing that a release offered.
func promised(t *testing.T, list string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "promises", list+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
}

// keepsPromises fails for each line of a list that is no longer offered. Renewing only ever adds lines.
func keepsPromises(t *testing.T, list string, offered []string) {
	t.Helper()
	lines := promised(t, list)
	for _, line := range lines {
		if !slices.Contains(offered, line) {
			t.Errorf("a release offered this, and it has gone or changed: %s", line)
		}
	}
	if *renewPromises && !t.Failed() {
		lines = slices.Compact(slices.Sorted(slices.Values(append(lines, offered...))))
		err := os.WriteFile(filepath.Join("testdata", "promises", list+".txt"), []byte(strings.Join(lines, "\n")+"\n"), 0o644)
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(lines) == 0 {
		t.Errorf("testdata/promises/%s.txt is empty", list)
	}
}

func TestPromisedCommands(t *testing.T) {
	root := commandTree()
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	keepsPromises(t, "commands", describeCommand("git know", root))
}

// describeCommand lists a command, its flags and its subcommands. An alias counts as a command of its own.
func describeCommand(path string, cmd *cobra.Command) []string {
	lines := []string{path}
	describeFlag := func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("%s --%s %s", path, f.Name, f.Value.Type()))
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", path, f.Shorthand, f.Name))
		}
	}
	cmd.LocalFlags().VisitAll(describeFlag)
	cmd.InheritedFlags().VisitAll(describeFlag)
	for _, sub := range cmd.Commands() {
		for _, name := range append([]string{sub.Name()}, sub.Aliases...) {
			lines = append(lines, describeCommand(path+" "+name, sub)...)
		}
	}
	return lines
}

// A schema is the part of JSON Schema that tells a client what it may send.
type schema struct {
	Type       any // a name, or a list of names
	Enum       []any
	Items      *schema
	Properties map[string]*schema
	Required   []string
}

func TestPromisedTools(t *testing.T) {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	var offered []string
	c := connectMCP(t, w, ".")
	for tool, err := range c.Tools(t.Context(), nil) {
		w.Check(err)
		data, err := json.Marshal(tool.InputSchema)
		w.Check(err)
		var input schema
		w.Check(json.Unmarshal(data, &input))
		offered = append(offered, input.describe(tool.Name)...)
		offered = append(offered, c.takesNull(tool.Name, input)...)
		// One more required argument would refuse the calls that clients make today.
		offered = append(offered, fmt.Sprint(tool.Name, " requires ", slices.Sorted(slices.Values(input.Required))))
	}
	keepsPromises(t, "tools", offered)
}

// takesNull tries null for each list, which a schema can no longer offer. A refusal of it would name the field's type.
func (c mcpClient) takesNull(tool string, input schema) (lines []string) {
	for name, property := range input.Properties {
		if property.Items == nil {
			continue
		}
		arguments := map[string]any{name: nil}
		for _, required := range input.Required {
			arguments[required] = ""
		}
		data, _ := json.Marshal(arguments) // strings and nil always encode
		if !strings.Contains(c.call(true, tool, string(data)), "array") {
			lines = append(lines, tool+"."+name+" null")
		}
	}
	return lines
}

func (s *schema) describe(path string) (lines []string) {
	names, several := s.Type.([]any)
	if !several {
		names = []any{s.Type}
	}
	for _, name := range names {
		lines = append(lines, fmt.Sprint(path, " ", name))
	}
	for _, value := range s.Enum {
		lines = append(lines, fmt.Sprint(path, " may be ", value))
	}
	if s.Items != nil {
		lines = append(lines, s.Items.describe(path+"[]")...)
	}
	for name, property := range s.Properties {
		lines = append(lines, property.describe(path+"."+name)...)
	}
	return lines
}

// TestPromisedSettings gives each setting a value that a release took, and asks doctor, which knows them all.
// The list is kept by hand, as KEY=VALUE.
func TestPromisedSettings(t *testing.T) {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	model := w.Model() // so that an address in the list leads nowhere else
	defer model.Close()
	complaints := func() (about []string) {
		out, _ := w.Command("git-know", "doctor", "--json").Output() // it fails on any fault, and these are only some
		var findings []struct{ Check, Status, Detail string }
		w.Check(json.Unmarshal(out, &findings))
		for _, finding := range findings {
			if finding.Check == "settings" && finding.Status != "ok" {
				about = append(about, finding.Detail)
			}
		}
		return about
	}
	listed := map[string]bool{}
	for _, line := range promised(t, "settings") {
		key, value, _ := strings.Cut(line, "=")
		w.Git("config", key, strings.ReplaceAll(value, "$SERVER", model.URL))
		listed[key] = true
	}
	if got := complaints(); len(got) > 0 {
		t.Errorf("doctor refuses settings that a release took: %q", got)
	}
	w.Git("config", "know.noSuchSetting", "1")
	if len(complaints()) == 0 {
		t.Error("doctor does not notice an unknown setting, so its silence proves nothing")
	}
	if *renewPromises {
		page, err := os.ReadFile("../../docs/settings.md")
		w.Check(err)
		for _, match := range regexp.MustCompile("`(know\\.\\w+)`").FindAllStringSubmatch(string(page), -1) {
			if !listed[match[1]] {
				t.Errorf("add %s=VALUE to testdata/promises/settings.txt", match[1])
			}
		}
	}
}
