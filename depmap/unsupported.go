package depmap

import (
	"path"
	"strings"
	"sync"
)

// An unsupportedLanguage is one that the map can name, and cannot read.
type unsupportedLanguage struct {
	name, extensions string
	uses             string // the supported languages whose files it can use, between spaces
}

const (
	cLanguages   = "C C++"
	jvmLanguages = "Java Kotlin Scala"
	webLanguages = "JavaScript TypeScript Vue Svelte"
)

var unsupportedByExtension = sync.OnceValue(func() map[string]unsupportedLanguage {
	table := map[string]unsupportedLanguage{}
	for _, l := range []unsupportedLanguage{
		{"Ada", ".adb .ads", ""},
		{"Apex", ".trigger", ""},
		{"Assembly", ".asm .s", cLanguages},
		{"Astro", ".astro", webLanguages},
		{"Batch", ".bat .cmd", ""},
		{"Clojure", ".clj .cljs .cljc", jvmLanguages},
		{"COBOL", ".cob .cbl", ""},
		{"CoffeeScript", ".coffee", webLanguages},
		{"Crystal", ".cr", ""},
		{"CUDA", ".cu .cuh", cLanguages},
		{"Cython", ".pyx .pxd", "Python " + cLanguages},
		{"D", ".d", ""},
		{"EEx", ".eex .heex .leex", "Elixir"},
		{"Elm", ".elm", ""},
		{"Emacs Lisp", ".el", ""},
		{"Erlang", ".erl .hrl", "Elixir"},
		{"F#", ".fs .fsi .fsx", "C#"},
		{"Fortran", ".f .for .f77 .f90 .f95 .f03 .f08", ""},
		{"GDScript", ".gd", "C#"},
		{"Gleam", ".gleam", "Elixir"},
		{"Groovy", ".groovy", jvmLanguages},
		{"Hack", ".hack", "PHP"},
		{"Haml", ".haml", "Ruby"},
		{"Haskell", ".hs .lhs", ""},
		{"Haxe", ".hx", ""},
		{"JSP", ".jsp", jvmLanguages},
		{"Julia", ".jl", ""},
		{"Jupyter", ".ipynb", "Python"},
		{"Lean", ".lean", ""},
		{"Lex", ".l", cLanguages},
		{"Lisp", ".lisp .lsp", ""},
		{"Lua", ".lua .luau", ""},
		{"MDX", ".mdx", webLanguages},
		{"Mojo", ".mojo", "Python"},
		{"Nim", ".nim", ""},
		{"Nix", ".nix", ""},
		{"Objective-C or MATLAB", ".m", "Swift " + cLanguages},
		{"Objective-C++", ".mm", "Swift " + cLanguages},
		{"OCaml", ".ml .mli", ""},
		{"Odin", ".odin", ""},
		{"Pascal", ".pas .dpr", ""},
		{"Perl", ".pl .pm", ""},
		{"PowerShell", ".ps1 .psm1", ""},
		{"Protocol Buffers", ".proto", ""},
		{"PureScript", ".purs", webLanguages},
		{"QML", ".qml", "JavaScript"},
		{"R", ".r .rmd", ""},
		{"Racket", ".rkt", ""},
		{"Raku", ".raku .rakumod", ""},
		{"Razor", ".razor .cshtml", "C#"},
		{"ReScript", ".res .resi", webLanguages},
		{"Scheme", ".scm", ""},
		{"Shell", ".sh .bash .zsh .fish", ""},
		{"Slim", ".slim", "Ruby"},
		{"Solidity", ".sol", ""},
		{"SQL", ".sql", ""},
		{"Tcl", ".tcl", ""},
		{"Terraform", ".tf", ""},
		{"Vala", ".vala", ""},
		{"Verilog or V", ".v .sv", ""},
		{"VHDL", ".vhd .vhdl", ""},
		{"Vim script", ".vim", ""},
		{"Visual Basic", ".vb", "C#"},
		{"XAML", ".xaml .axaml", "C#"},
		{"Yacc", ".y", cLanguages},
		{"Zig", ".zig", cLanguages},
	} {
		for extension := range strings.FieldsSeq(l.extensions) {
			table[extension] = l
		}
	}
	return table
})

func unsupportedOf(file string) unsupportedLanguage {
	return unsupportedByExtension()[strings.ToLower(path.Ext(file))]
}

// UnsupportedLanguage names the language of a source file that the map cannot read. For any other file it returns "".
func UnsupportedLanguage(file string) string { return unsupportedOf(file).name }
