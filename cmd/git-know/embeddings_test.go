package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func TestTheWorkerLoadsAnEmbeddingModelThatAHookCannotWaitFor(t *testing.T) {
	const prompt = "widen the varchar"
	var loaded atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var ask struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&ask); err != nil {
			t.Error(err)
			return
		}
		if ask.Input[0] == prompt && !loaded.Load() { // the load outlasts any hook
			<-r.Context().Done()
			return
		}
		loaded.Store(true)
		fmt.Fprintf(w, `{"data": [%s{"embedding": [1]}]}`, strings.Repeat(`{"embedding": [1]},`, len(ask.Input)-1))
	}))
	defer server.Close()
	s := withWays(t, [3]string{"db", "description: Changing the schema\nvocabulary: table column", "Keep keys small."})
	s.Git("config", "know.embeddings", server.URL)
	s.Start("startup")
	s.Settle()

	for what, event := range map[string]scratch.Event{
		"a prompt that was late":             {Name: "UserPromptSubmit", Prompt: prompt},
		"a start that needs no more vectors": {Name: "SessionStart", Source: "resume"},
	} {
		loaded.Store(false)
		s.Hook(event)
		if s.Settle(); !loaded.Load() {
			t.Errorf("the model is not loaded after %s", what)
		}
	}
	s.Git("config", "know.embeddingsTimeout", "30000")
	if got := s.Hook(scratch.Event{Name: "UserPromptSubmit", Prompt: prompt}); !strings.Contains(got, "Keep keys small.") {
		t.Errorf("got %q", got)
	}
}
