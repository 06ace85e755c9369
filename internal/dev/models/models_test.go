//go:build models

package models

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func newWorld(t *testing.T) *scratch.World {
	w := scratch.New(t, t.TempDir(), os.Getenv("MODELS_PROGRAM"))
	w.Know("init")
	return w
}

func TestRealModelIsLoadedAgainByTheWorker(t *testing.T) {
	ollama := Ollama(t, Embedder, map[string]any{})
	w := newWorld(t)
	w.Git("config", "know.embeddings", ollama.URL)
	w.Write(".claude/ways/cars/way.md", "---\ndescription: repairing a car\nvocabulary: engine vehicle\n---\nAsk the garage.\n")
	prompt := scratch.Event{Name: "UserPromptSubmit", Prompt: "my automobile needs a mechanic"} // it has none of the way's words
	s := w.Session("s")
	s.Start("startup")
	s.Settle()

	ollama.Post("/api/embed", map[string]any{"model": Embedder, "input": "", "keep_alive": 0})
	for ollama.Loaded(Embedder) {
		time.Sleep(100 * time.Millisecond)
	}
	w.Git("config", "know.embeddingsTimeout", "1")
	if got := s.Hook(prompt); strings.Contains(got, "garage") {
		t.Fatalf("with no time for the model, got %q", got)
	}
	if s.Settle(); !ollama.Loaded(Embedder) {
		t.Error("the model is not loaded again")
	}
	w.Git("config", "know.embeddingsTimeout", "30000")
	if got := s.Hook(prompt); !strings.Contains(got, "Ask the garage.") {
		t.Errorf("got %q", got)
	}
}

const (
	contextTokens = 2048 // which a short session overflows
	replyTokens   = 400  // which stop a model that runs on
)

func TestRealModelKnowledgeBase(t *testing.T) {
	t.Run("llama.cpp", func(t *testing.T) {
		useKnowledgeBase(t, LlamaCpp(t, Chat, "--ctx-size", fmt.Sprint(contextTokens), "--predict", fmt.Sprint(replyTokens), "--seed", "1"))
	})
	t.Run("Ollama", func(t *testing.T) {
		useKnowledgeBase(t, Ollama(t, Chat, map[string]any{"num_ctx": contextTokens, "num_predict": replyTokens, "seed": 1}))
	})
}

func useKnowledgeBase(t *testing.T, server Server) {
	w := newWorld(t)
	w.Git("config", "know.model", server.URL)
	w.Git("config", "know.modelName", Chat)
	w.Git("config", "know.modelTimeout", "1800")
	w.Session("short").Prompt("Page the invoice export by key. OFFSET skipped rows when invoices were added meanwhile.")
	for month := range 3 {
		var report strings.Builder
		for day := range 24 {
			fmt.Fprintf(&report, "On 2026-%02d-%02d the export lost %d cents. ", month+1, day+1, day*7%13)
		}
		w.Session("long").Prompt(report.String() + "Keep amounts as integer cents.")
	}
	w.Know("decide", "Invoices are paged by key", "-r", "OFFSET skips rows")

	if said := runHandled(t, w, "flush"); !strings.Contains(said, "That was too long for the model's context") {
		t.Error("the long session did not overflow, or that went unnoticed")
	}
	w.Know("flush", "--no-model") // whatever the model has made of them, there are logs to compile
	runHandled(t, w, "compile")
	runHandled(t, w, "query", "How is the invoice export paged?", "--file-back")
	t.Log(w.Know("show", "daily/"+time.Now().UTC().Format(time.DateOnly)))
	t.Log(w.Know("show", "index"))
	w.Know("lint", "--structural-only") // which fails on a link that leads nowhere
}

// runHandled runs a command that may fail only because the model's reply is of no use, and returns what it printed.
func runHandled(t *testing.T, w *scratch.World, args ...string) string {
	out, err := w.Command("git-know", args...).CombinedOutput()
	t.Logf("git know %s: %v\n%s", args[0], err, out)
	if err == nil {
		return string(out)
	}
	_, failures, _ := strings.Cut(string(out), "git know: ")
	if failures == "" {
		t.Errorf("%s failed, and did not say why", args[0])
	}
	for line := range strings.Lines(failures) {
		if !strings.Contains(line, "the model's reply cannot be used") && !strings.Contains(line, "the answer was cut off") {
			t.Errorf("%s failed for another reason: %s", args[0], line)
		}
	}
	return string(out)
}
