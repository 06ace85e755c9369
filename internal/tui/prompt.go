package tui

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/plain"
)

// A prompt is a slash command that is being typed. Its line has no slash.
type prompt struct {
	editor
	command *slashCommand // once its name is whole
	choices []choice      // for the word before the cursor
	chosen  int
	problem string
}

type choice struct{ word, about string }

func (d *dashboard) openPrompt(line, problem string) {
	d.prompt, d.search = &prompt{}, nil
	d.prompt.insert(line)
	d.prompt.edited(d.commands)
	d.prompt.problem = problem
}

// edited finds the command, or those that the name so far could become.
func (p *prompt) edited(commands []slashCommand) {
	name, _, whole := strings.Cut(strings.TrimLeft(p.String(), "/ "), " ")
	p.command, p.choices, p.chosen, p.problem = nil, nil, 0, ""
	for _, c := range commands {
		if whole && c.Name() == name {
			p.command = &c
		} else if !whole && strings.HasPrefix(c.Name(), name) {
			p.choices = append(p.choices, choice{c.Name(), c.Short})
		}
	}
}

func (d *dashboard) pressInPrompt(key tea.KeyPressMsg) tea.Cmd {
	p := d.prompt
	switch pressed, n := key.String(), max(1, len(p.choices)); {
	case pressed == "esc" || pressed == "ctrl+c" || pressed == "backspace" && len(p.runes) == 0:
		d.prompt = nil
	case pressed == "down" || pressed == "ctrl+n":
		p.chosen = (p.chosen + 1) % n
	case pressed == "up" || pressed == "ctrl+p" || pressed == "shift+tab":
		p.chosen = (p.chosen + n - 1) % n
	case len(p.choices) > 0 && (pressed == "tab" || pressed == "enter"):
		naming := p.command == nil
		if naming {
			p.cursor = len(p.runes)
		}
		p.accept(p.choices[p.chosen].word)
		if p.edited(d.commands); naming && pressed == "enter" {
			return d.submit()
		}
	case pressed == "tab" && p.command != nil:
		return d.complete()
	case pressed == "enter":
		return d.submit()
	default:
		p.press(key)
		p.edited(d.commands)
	}
	return nil
}

// accept puts a whole word in place of the part before the cursor.
func (p *prompt) accept(word string) {
	p.cut(p.skip(p.cursor, -1, false), p.cursor)
	switch {
	case strings.Contains(word, " "):
		word = `"` + word + `" `
	case !strings.HasSuffix(word, "/"):
		word += " "
	}
	p.insert(word)
}

func (d *dashboard) submit() tea.Cmd {
	p := d.prompt
	line := strings.TrimRight(strings.TrimLeft(p.String(), "/ "), " ")
	name, rest, _ := strings.Cut(line, " ")
	if p.command == nil {
		p.problem = "There is no command /" + name + "; /help lists them."
		return nil
	}
	args, err := p.command.arguments(rest)
	switch {
	case err != nil:
		p.problem = err.Error()
	case len(args) > 0 && name == "edit":
		p.problem = "/edit takes no arguments."
	case len(args) > 0 || !p.command.needsArguments(): // otherwise its usage is showing
		d.prompt = nil
		return d.run(job{line, append([]string{name}, args...)})
	}
	return nil
}

// completed is the ways in which a line could go on.
type completed struct {
	line    string
	choices []choice
}

// complete asks the program, as a shell's completion does.
func (d *dashboard) complete() tea.Cmd {
	p := d.prompt
	line, start := p.String(), p.skip(p.cursor, -1, false)
	_, before, _ := strings.Cut(strings.TrimLeft(string(p.runes[:start]), "/ "), " ")
	partial := string(p.runes[start:p.cursor])
	args, _ := p.command.arguments(before) // with an open quote, it completes as if nothing came before
	args = slices.Concat([]string{cobra.ShellCompRequestCmd, p.command.Name()}, args, []string{partial})
	return func() tea.Msg {
		// It has a process of its own, since cobra complains of a bad line on standard error. A failure offers nothing.
		program, _ := os.Executable()
		output, _ := exec.Command(program, args...).Output()
		return completed{line, choicesIn(string(output), partial)}
	}
}

// choicesIn reads cobra's answer: a word and its description on each line, and then a colon and a directive.
func choicesIn(answer, partial string) (choices []choice) {
	for line := range strings.Lines(plain.Text(answer)) {
		word, about, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		directive, err := strconv.Atoi(strings.TrimPrefix(word, ":"))
		switch {
		case err == nil && word[0] == ':':
			if len(choices) == 0 && cobra.ShellCompDirective(directive)&cobra.ShellCompDirectiveNoFileComp == 0 {
				return pathChoices(partial)
			}
		case word != "" && strings.HasPrefix(word, partial):
			choices = append(choices, choice{word, about})
		}
	}
	return choices
}

func pathChoices(partial string) (choices []choice) {
	dir, start := path.Split(partial)
	entries, _ := os.ReadDir(dir + ".") // what is not there offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || name[0] == '.' && start == "" {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		choices = append(choices, choice{word: dir + name})
	}
	return choices
}

func (p *prompt) offer(c completed) {
	switch {
	case c.line != p.String(): // the user has typed on
	case len(c.choices) == 1:
		p.accept(c.choices[0].word)
	default:
		p.choices, p.chosen = c.choices, 0
	}
}
