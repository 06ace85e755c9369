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

	"github.com/git-know/git-know/internal/scratch"
)

// The size of the repository.
const (
	files      = 11000
	dirtyFiles = 20
	commits    = 5000
	branches   = 20
	records    = 1000
	// Each PreCompact has this much transcript that it has not read before.
	transcriptBytes = 2 << 20
)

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

func fill(w *scratch.World) {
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
	stream(w, lines, os.O_TRUNC, func(out *bufio.Writer) {
		kinds, topics := []string{"decision", "decision", "rejection", "lesson"}, strings.Fields("invoice tax refund ledger export webhook currency")
		for n := range records {
			fmt.Fprintf(out, `{"kind": %q, "text": "The %s handler %d reads through the store", "reason": "one path to the %s tables", "files": [%q]}`+"\n",
				kinds[n%len(kinds)], topics[n%len(topics)], n, topics[n%5], sourceFile(n*7%files))
		}
	})
	w.Know("import", lines)
}

// appendTranscript adds tool calls and their results, in the client's shapes.
func appendTranscript(s scratch.Session, round int) {
	stream(s.World, s.Transcript, os.O_APPEND, func(out *bufio.Writer) {
		stamp, source := time.Now().UTC().Format(time.RFC3339Nano), strings.Repeat(`\tif err := store.Put(ctx, \"invoice\"); err != nil {\n`, 40)
		written, _ := fmt.Fprintf(out, `{"type":"user","message":{"role":"user","content":"We should page handler %d by key, not by offset."},"timestamp":%q}`+"\n", round, stamp)
		for call := 0; written < transcriptBytes; call++ {
			n, _ := fmt.Fprintf(out, `{"message":{"role":"assistant","content":[{"type":"tool_use","id":"toolu_%[1]d_%[2]d","name":"Read","input":{"file_path":"a.go"}}],"usage":{"input_tokens":50000}},"type":"assistant","timestamp":%[3]q}
{"type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_%[1]d_%[2]d","type":"tool_result","content":"%[4]s"}]},"timestamp":%[3]q,"toolUseResult":{"type":"text","file":{"content":"%[4]s"}}}
`, round, call, stamp, source)
			written += n
		}
	})
}
