package turn

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// The index stores signatures as tags, so the name of its file must change whenever these rules do.

// A Signature is what stays the same when a failure comes again: its particular
// error lines, without numbers, paths and hashes. It is empty if the failure says nothing particular.
type Signature []string

// Signature returns that of a run, which is empty unless the run failed.
func (r Run) Signature() Signature {
	if r.Outcome != Failed {
		return nil
	}
	return SignatureOf(r.Errors)
}

// SignatureOf returns the signature of some error lines.
func SignatureOf(lines []string) Signature {
	var causes, tests Signature
	for _, line := range lines {
		if strings.HasPrefix(line, "CONFLICT (") { // no two merges have the same cure
			return nil
		}
		words := particularForm(line)
		switch {
		case words == nil:
		case NamesFailedTest(line):
			tests = append(tests, strings.Join(words, " "))
		default:
			causes = append(causes, strings.Join(words, " "))
		}
	}
	if len(causes) == 0 { // otherwise it does not matter which tests met the cause
		causes = tests
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

// Matches reports whether two failures are the same. One may have a little more, as when a pipe
// cut the other short. A shell's complaint, which comes with every command, is not enough.
func (s Signature) Matches(other Signature) bool {
	return (s.within(other) || other.within(s)) && s.MostlyIn(other) && other.MostlyIn(s)
}

func (s Signature) within(other Signature) bool {
	return !slices.ContainsFunc(s, func(line string) bool { return !slices.Contains(other, line) })
}

// MostlyIn reports whether most of what is particular in a signature is in lines that another has too.
func (s Signature) MostlyIn(other Signature) bool {
	var all, shared int
	for _, line := range s {
		weight := len(ParticularWords(strings.Fields(line)))
		all += weight
		if slices.Contains(other, line) {
			shared += weight
		}
	}
	return 2*shared > all
}

// NamesFailedTest reports whether a line is a test runner's verdict on one test.
func NamesFailedTest(line string) bool {
	opensWithVerdict := hasPrefix(line, "--- FAIL", "FAILED ", "FAIL: ", "ERROR: test", "✕", "×", "●", "not ok ")
	return opensWithVerdict || strings.HasSuffix(line, " FAILED")
}

// IsParticular reports whether an error line says what went wrong, and not merely that something did.
func IsParticular(line string) bool { return particularForm(line) != nil }

var taskLabel = plain.Pattern(`^(?:\[[^\]]*\] +)+`)

// particularForm returns a line's words as a signature has them, or nil if they would fit any failure.
func particularForm(line string) []string {
	if strings.HasPrefix(line, "[") {
		line = taskLabel().ReplaceAllString(line, "")
	}
	if isFraming(line) {
		return nil
	}
	words := Wording(line)
	if !slices.ContainsFunc(words, isParticularWord) && lacksFile(line) {
		words = append(words, fileNames(line)...) // which file it lacks is all that it says
	}
	if len(words) < 2 || !slices.ContainsFunc(words, isParticularWord) {
		return nil
	}
	return words
}

// isFraming recognises what runners and stack traces put around any error.
func isFraming(line string) bool {
	isCode := hasPrefix(line, "at ", "File \"", "goroutine ", "raise ", "throw ", "func ", "> ", "$ ")
	isAside := hasPrefix(line, "hint: ", "note: ", "help: ", "= ", "warning", "Warning", "npm warn", "npm WARN", "For more information")
	isHeading := hasPrefix(line, "# ", "• ", "___", "Traceback ", "During handling", "The above exception", "Error Trace:", "Test:")
	isVerdict := hasPrefix(line, "FAIL\t", "FAIL ") ||
		contains(line, ": *** [", "could not compile", "A complete log of", "Failed at the ", "to rerun pass", "while importing test")
	return isCode || isAside || isHeading || isVerdict || (strings.Contains(line, "panicked at ") && strings.HasSuffix(line, ":"))
}

func lacksFile(line string) bool {
	return contains(strings.ToLower(line), "no such file", "cannot find", "not found", "permission denied", "does not exist")
}

func hasPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

func contains(line string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(line, part) })
}

// usualWords are in the errors of every program, whatever went wrong.
const usualWords text.List = `
	a abort aborted aborting about above actual after all an and any are as assert assertion at attempt bash be been before
	below build building built but by can cannot check checking code collecting collection command compilation compiling
	completed could denied details did directory does done due duration during elifecycle ended enoent environment equal
	err errno eval exit exited expect expected fail failed failing failure failures false fatal file files filtered find
	finished for found from got had has have ignored in info interrupted is issue issues it job line lint loading log make
	measured missing module module_not_found more named nil no non none not npm null occurred of ok on one open or out output
	package panic passed passing path permission please previous problem problems process provides received required result
	returned run running script see set setup sh should signal skipped some something starting status step such suite suites
	summary syscall task test tests that the this time to total true try unable undefined unknown value variable want wanted
	warning warnings was went were when while with wrong zero zsh`

// ParticularWords returns the words of a [Wording] that help to tell one failure from another.
func ParticularWords(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !isParticularWord(word) })
}

func isParticularWord(word string) bool {
	namesErrorType := strings.HasSuffix(word, "error") || strings.HasSuffix(word, "errors") || strings.HasSuffix(word, "exception")
	return !namesErrorType && !usualWords.Has(word)
}

// Wording returns the lower-case words of a text, without numbers, dates, paths and hashes.
func Wording(line string) (words []string) {
	for _, field := range fieldsOf(line) {
		if !isPath(field) {
			words = append(words, lastingWords(field)...)
		}
	}
	return words
}

func fieldsOf(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`‘’“”()[]{}<>,;=", r) })
}

// Without a slash or a line number, only its ending tells a file's name from one such as os.Getwd.
const fileEndings text.List = `.c .cpp .cs .css .csv .db .go .gz .h .html .jar .java .js .json .jsx .kt .lock .log .md .o .php .py .rb
	.rs .sh .sql .tgz .tmp .toml .ts .tsx .txt .whl .xml .yaml .yml .zip`

// isPath takes a.go:12 for a path, and the name of a package, such as example.com/x or @scope/x, for none.
func isPath(field string) bool {
	first, _, hasSlash := strings.Cut(strings.ReplaceAll(field, `\`, "/"), "/")
	if !hasSlash {
		name, position, _ := strings.Cut(field, ":")
		hasLine := strings.Contains(name, ".") && strings.IndexAny(position, digits) == 0
		return hasLine || fileEndings.Has(path.Ext(strings.TrimRight(name, ".")))
	}
	isHost := strings.Index(first, ".") > 0 && first != ".." && !strings.Contains(field, ".go:")
	return !isHost && !strings.HasPrefix(first, "@")
}

// fileNames returns the words of the last part of each path in a line.
func fileNames(line string) (words []string) {
	for _, field := range fieldsOf(line) {
		if isPath(field) {
			name := field[strings.LastIndexAny(field, `/\`)+1:]
			words = append(words, lastingWords(name)...)
		}
	}
	return words
}

const (
	digits              = "0123456789"
	dateWords text.List = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun am pm ms"
)

// lastingWords splits a field, and leaves out what will differ next time. An identifier stays whole.
func lastingWords(field string) (words []string) {
	endsWord := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(field), endsWord) {
		if word = withoutNumbers(word); len(word) > 1 && !dateWords.Has(word) {
			words = append(words, word)
		}
	}
	return words
}

// withoutNumbers makes psycopg of psycopg2, and nothing of 30s or of a hash.
func withoutNumbers(word string) string {
	const shortestHash = 4
	var kept []string
	for part := range strings.SplitSeq(word, "_") {
		isHash := len(part) >= shortestHash && strings.Trim(part, digits+"abcdef") == ""
		if text.IsUnspaced(part) { // its numbers stand between its words
			part = strings.Join(strings.FieldsFunc(part, unicode.IsDigit), "")
		}
		part = strings.TrimRight(part, digits)
		if part != "" && !isHash && !strings.ContainsAny(part, digits) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "_")
}
