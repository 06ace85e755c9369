package tui

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/plain"
	words "github.com/git-know/git-know/internal/text"
)

func commandNamed(name string) slashCommand {
	cmd := &cobra.Command{Use: name}
	cmd.Flags().StringP("reason", "r", "", "")
	cmd.Flags().StringArray("file", nil, "")
	cmd.Flags().Bool("global", false, "")
	return slashCommand{cmd}
}

func TestATextNeedsNoQuotes(t *testing.T) {
	for line, want := range map[string]string{
		`Use JWT -r stateless for the gateway`: `Use JWT|-r|stateless for the gateway`,
		`"Use JWT" -r 'it is stateless'`:       `Use JWT|-r|it is stateless`,
		`  Don't   use the users' names `:      `Don't use the users' names`,
		`'tis done`:                            `'tis done`,
		`Say "no thanks", not "never"`:         `Say "no thanks", not "never"`,
		`"Fast" beats "right"`:                 `"Fast" beats "right"`,
		`Test with -race -- always - really`:   `Test with -race -- always - really`,
		`"Never pass --global or -r"`:          `Never pass --global or -r`,
		`--global Use UTC`:                     `--global|Use UTC`,
		`Use UTC --file a.go b.go`:             `Use UTC|--file|a.go|b.go`,
		`--file "my notes.md" Use UTC`:         `--file|my notes.md|Use UTC`,
		`Use UTC --reason="time zones"`:        `Use UTC|--reason=time zones`,
		`Use UTC --reson typo`:                 `Use UTC|--reson|typo`,
	} {
		if args, err := commandNamed("decide").arguments(line); strings.Join(args, "|") != want || err != nil {
			t.Errorf("%s gives %q, %v; want %s", line, args, err, want)
		}
	}
	if args, _ := commandNamed("diff").arguments(`"2 days ago" HEAD`); !slices.Equal(args, []string{"2 days ago", "HEAD"}) {
		t.Errorf("diff gets %q", args)
	}
	if _, err := commandNamed("decide").arguments(`"Use JWT -r why`); err == nil {
		t.Error("an open quote is accepted")
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`a "b c" --reason='d' -r - -- "" '`)
	f.Add("-\xff -é --= \"x\",")
	f.Fuzz(func(t *testing.T, line string) {
		args, err := commandNamed("decide").arguments(line)
		if got, want := words.Words(strings.Join(args, " ")), words.Words(line); err == nil && !slices.Equal(got, want) {
			t.Errorf("the words %q became %q", want, got)
		}
	})
}

func laidOut(p *page, width int) *reader {
	r := &reader{page: p}
	r.layOut(themeFor(true), width, true)
	return r
}

func TestMarkdown(t *testing.T) {
	p := &page{}
	p.markdown("# Title\r\nOne **bold [[a/b#c|label]]**\r\nand `[[code]]` more.\r\n\r\n\r\n- an item that has to wrap, being\r\n  long\r\n```\r\n# [[kept]]\r\n```\r\n")
	r := laidOut(p, 30)
	want := "Title\nOne bold [label] and [[code]]\nmore.\n\n• an item that has to wrap,\n  being long\n│ # [[kept]]"
	if got := ansi.Strip(strings.Join(r.rows, "\n")); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if len(r.links) != 1 || r.links[0].link != (link{articlesPane, "a/b"}) {
		t.Errorf("the links are %v", r.links)
	}
}

func FuzzAnyTextStaysInItsBox(f *testing.F) {
	f.Add("# H\n\n- [[a|b]] **c** `d`\n> e\n|f|g|\n```\n\th\n", uint8(20))
	f.Add("=== KNOW\nDECISIONS:\n- [D7f3ka] 日本語の長い文には空白がありません 👩‍👩‍👧\n"+strings.Repeat(" ", 60)+"- x", uint8(0))
	f.Add("\x1b]0;title\x07\x1b[2J\u009b2J\r\b\u202e"+strings.Repeat("w", 300), uint8(7))
	f.Fuzz(func(t *testing.T, source string, extra uint8) {
		d, s := &dashboard{theme: themeFor(true)}, size{minWidth + int(extra), 200}
		p := &page{title: source}
		p.markdown(source)
		p.printed(source)
		rows := append(d.pageBox(&reader{page: p}, s, true, true), d.drawRow(row{spans: []span{text(source)}, tail: dim(source)}, s.width, true))
		for _, drawn := range rows {
			bare := styling().ReplaceAllString(drawn, "")
			if ansi.StringWidth(bare) != s.width || bare != plain.Text(bare) || strings.ContainsAny(bare, "\n\t") {
				t.Fatalf("in %d columns it drew %q", s.width, drawn)
			}
		}
	})
}

var styling = plain.Pattern(`\x1b\[[0-9;]*m`)

func TestEveryTerminalAgreesOnAnEmojisWidth(t *testing.T) {
	for _, emoji := range []string{"👩\u200d👩\u200d👧", "❤\ufe0f", "👍🏽", "1\ufe0f\u20e3", "❤\ufe0f\u200d🔥"} {
		if drawn := themeFor(true).draw(text(emoji)); ansi.StringWidth(drawn) != ansi.StringWidthWc(drawn) || drawn == "" {
			t.Errorf("%+q is drawn as %+q", emoji, drawn)
		}
	}
}

func TestEditor(t *testing.T) {
	e := &editor{}
	e.insert("one\ttwo\nthree \x1b[31m日本")
	for _, key := range []tea.KeyPressMsg{
		{Code: 'b', Mod: tea.ModAlt}, {Code: 'w', Mod: tea.ModCtrl}, {Code: '3', Text: "3"}, {Code: tea.KeyDelete},
		{Code: tea.KeyHome}, {Code: tea.KeyBackspace}, {Code: 'f', Mod: tea.ModAlt}, {Code: '!', Text: "!"}, {Code: tea.KeyEnd},
	} {
		e.press(key)
	}
	if shown, column := e.window(6); e.String() != "one! two 3本" || shown != "o 3本" || column != 5 {
		t.Errorf("the line is %q, and shows as %q with the cursor at %d", e, shown, column)
	}
}
