package child

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	for line, want := range map[string][]string{
		`notepad`:     {"notepad"},
		`code --wait`: {"code", "--wait"},
		`'C:/Program Files/Notepad++/notepad++.exe' -multiInst`: {"C:/Program Files/Notepad++/notepad++.exe", "-multiInst"},
		`"C:\Program Files (x86)\ed\ed.exe" -w`:                 {`C:\Program Files (x86)\ed\ed.exe`, "-w"},
		`C:\tools\vim.exe`:                                      {`C:\tools\vim.exe`},
		`$EDITOR -w`:                                            nil,
		`a | b`:                                                 nil,
		`"open`:                                                 nil,
		` `:                                                     nil,
	} {
		if got, ok := Words(line); !slices.Equal(got, want) || ok != (want != nil) {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
}
