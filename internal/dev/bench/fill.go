//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// The size of the repository.
const (
	files      = 11000
	dirtyFiles = 20
	commits    = 5000
	branches   = 20
	// Each PreCompact has this much transcript that it has not read before.
	transcriptBytes = 2 << 20
)

// A size is what differs between the usual repository and the others.
type size struct {
	name                             string
	records, moreObjects, transcript int
	moreRecords                      int // beyond what one import takes
	sessions                         int
	calls                            int  // that the session under way has made
	branches, trees                  int  // with work and a decision of their own
	limitsMemory                     bool // as the usual size does; otherwise only the time is limited
}

var (
	usual = size{name: "usual", records: 1000, sessions: 400, transcript: transcriptBytes}
	large = size{name: "100,000 records", records: 100_000, sessions: 400, moreObjects: 1_000_000, transcript: 200 << 20, limitsMemory: true}
)

// explained is the file whose last commit carries a decision.
var explained = sourceFile(4000)

func sourceFile(n int) string { return fmt.Sprintf("area%d/pkg%d/handler%d.go", n%30, n%600, n) }

// sourceText makes each file need three others, so that hooks have edges to find.
func sourceText(n int, comment string) string {
	other, third := (n+7)%files, (n+601)%files
	return fmt.Sprintf("package p // %s\n\nimport (\n\ta \"billing/%s\"\n\tb \"billing/%s\"\n)\n\nfunc H%d() { a.H%d(); b.H%d(); H%d() }\n",
		comment, path.Dir(sourceFile(other)), path.Dir(sourceFile(third)), n, other, third, (n+600)%files)
}

// stream writes a file piece by piece. A child starts with its parent's peak
// memory on record, so this process has to stay small.
func stream(w *scratch.World, name string, flag int, write func(out *bufio.Writer)) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	w.Check(err)
	out := bufio.NewWriter(file)
	write(out)
	w.Check(out.Flush())
	w.Check(file.Close())
}

func fill(w *scratch.World, size size) {
	history := filepath.Join(w.Root, "history")
	stream(w, history, os.O_TRUNC, func(out *bufio.Writer) {
		for c := range commits {
			fmt.Fprintf(out, "commit refs/heads/main\ncommitter Dev <dev@example.com> %d +0000\ndata <<END\nChange %d\nEND\n", 1700000000+c*600, c)
			from, to := c, c+1
			if c == 0 {
				to = files
			}
			for n := from; n < to; n++ {
				fmt.Fprintf(out, "M 100644 inline %s\ndata <<END\n%s\nEND\n", sourceFile(n), sourceText(n, fmt.Sprint(c)))
			}
		}
		for n := range size.moreObjects {
			fmt.Fprintf(out, "blob\ndata <<END\nAn old version, number %d\nEND\n", n)
		}
	})
	w.Output(w.Command("sh", "-c", `git fast-import --quiet --force < "$0"`, history))
	w.Git("reset", "-q", "--hard")
	for b := range branches {
		w.Git("branch", fmt.Sprint("topic-", b), fmt.Sprint("HEAD~", b))
	}
	// Git reads every file that is as new as the index, so the index must be newer.
	time.Sleep(1100 * time.Millisecond)
	w.Git("status")
	for n := range dirtyFiles {
		w.Write(sourceFile(n), sourceText(n, "dirty"))
	}

	w.Write("go.mod", "module billing\n")
	fillWays(w)
	w.Know("map")
	w.Know("claude", "install")
	w.Know("update", "--goal", "One store for invoices", "--rule", "No floats for money")
	lines := filepath.Join(w.Root, "records.jsonl")
	stream(w, lines, os.O_TRUNC, func(out *bufio.Writer) { writeRecords(out, 0, size.records) })
	w.Know("import", lines)
	storeImported(w, size.records, size.moreRecords)
	fillSessions(w, size.sessions)
	if size.branches > 0 {
		fillBranches(w, size)
	}
	w.Know("decide", "Refunds are booked on the day of the invoice", "--file", explained)
	w.Write(explained, strings.Replace(sourceText(4000, "explained"), "() }", "(); book() }", 1))
	w.Git("commit", "-q", "-m", "Book refunds", explained)
}

// writeRecords writes the lines of an import.
func writeRecords(out *bufio.Writer, first, count int) {
	kinds, topics := []string{"decision", "decision", "rejection", "lesson"}, strings.Fields("invoice tax refund ledger export webhook currency")
	for n := first; n < first+count; n++ {
		fmt.Fprintf(out, `{"kind": %q, "text": "The %s handler %d reads through the store", "reason": "one path to the %s tables", "files": [%q]}`+"\n",
			kinds[n%len(kinds)], topics[n%len(topics)], n, topics[n%5], sourceFile(n*7%files))
	}
}

// appendTranscript adds tool calls and their results, in the client's shapes.
func appendTranscript(s scratch.Session, round, length int) {
	stream(s.World, s.Transcript, os.O_APPEND, func(out *bufio.Writer) {
		stamp, source := time.Now().UTC().Format(time.RFC3339Nano), strings.Repeat(`\tif err := store.Put(ctx, \"invoice\"); err != nil {\n`, 40)
		written, _ := fmt.Fprintf(out, `{"type":"user","message":{"role":"user","content":"We should page handler %d by key, not by offset."},"timestamp":%q}`+"\n", round, stamp)
		for call := 0; written < length; call++ {
			n, _ := fmt.Fprintf(out, `{"message":{"role":"assistant","content":[{"type":"tool_use","id":"toolu_%[1]d_%[2]d","name":"Read","input":{"file_path":"a.go"}}],"usage":{"input_tokens":50000}},"type":"assistant","timestamp":%[3]q}
{"type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_%[1]d_%[2]d","type":"tool_result","content":"%[4]s"}]},"timestamp":%[3]q,"toolUseResult":{"type":"text","file":{"content":"%[4]s"}}}
`, round, call, stamp, source)
			written += n
		}
	})
}
