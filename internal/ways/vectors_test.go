package ways

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// An endpoint gives the ways the first axis, and a prompt the cosine to it that the prompt's last word states.
type endpoint struct {
	mu    sync.Mutex
	asked []string
	fault http.HandlerFunc
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var ask struct {
		Model string
		Input []string
	}
	if json.NewDecoder(r.Body).Decode(&ask) != nil || r.URL.Path != "/v1/embeddings" || ask.Model != "all-minilm" {
		http.NotFound(w, r)
		return
	}
	e.mu.Lock()
	e.asked = append(e.asked, ask.Input...)
	fault := e.fault
	e.mu.Unlock()
	if fault != nil {
		fault(w, r)
		return
	}
	var items []string
	for i, text := range slices.Backward(ask.Input) {
		cosine := 1.0
		_, _ = fmt.Sscan(text[strings.LastIndexByte(text, ' ')+1:], &cosine)
		items = append(items, fmt.Sprintf(`{"index": %d, "embedding": [%g, %g]}`, i, 3*cosine, 3*math.Sqrt(1-cosine*cosine)))
	}
	fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(items, ","))
}

func (e *endpoint) reset(fault http.HandlerFunc) (asked []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	asked, e.asked, e.fault = e.asked, nil, fault
	return asked
}

func siteWithEndpoint(t *testing.T) (site, *endpoint) {
	s, e := newSite(t), &endpoint{}
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	s.Git("config", "know.embeddings", server.URL)
	s.Git("config", "know.embeddingsTimeout", "30000")
	s.way("db", "description: Changing the schema\nvocabulary: table column\npattern: alter")
	return s, e
}

func TestVectorsAreCalibratedAndCached(t *testing.T) {
	s, e := siteWithEndpoint(t)
	c, _ := s.load()
	for prompt, want := range map[string]int{
		"widen the varchar 0.31": 1, "widen the varchar 0.27": 0, // τ_s is at 0.29
		"alter my trousers 0.25": 1, "alter my trousers 0.21": 0, // τ_k is at 0.23
		"a schema column 0.25": 1, "a schema column 0.1": 0,
	} {
		if got := s.fires(c, prompt); len(got) != want {
			t.Errorf("%q fires %v", prompt, got)
		}
	}
	if asked := e.reset(nil); len(asked) != 7 {
		t.Errorf("want the way once and each prompt, got %q", asked)
	}
	s.fires(c, "ok, go on")
	s.fires(c, "connect with password=hunter2hunter2 0.1")
	if asked := e.reset(nil); len(asked) != 1 || strings.Contains(asked[0], "hunter2") {
		t.Errorf("got %q", asked)
	}
	s.Git("config", "know.embeddingsCalibration", "20, -10")
	s.way("db", "description: Changed\nvocabulary: table")
	if c, _ = s.load(); s.fires(c, "widen the varchar 0.45") != nil || s.fires(c, "widen the varchar 0.55") == nil || e.reset(nil)[0] != "Changed table" {
		t.Error("the calibration or the edit was ignored")
	}
}

func TestNoTextHasMoreTokensThanASmallModelTakes(t *testing.T) {
	s, e := siteWithEndpoint(t)
	s.way("long", "description: Long\nvocabulary: "+strings.Repeat("表", 600))
	c, _ := s.load()
	s.Check(c.Prepare(t.Context()))
	asked := e.reset(nil)
	if len(asked) != 2 || asked[1] != "Long "+strings.Repeat("表", 168) {
		t.Errorf("got %q", asked)
	}
}

func TestWordsTakeOverWhenTheEndpointFails(t *testing.T) {
	s, e := siteWithEndpoint(t)
	c, _ := s.load()
	s.Check(c.Prepare(t.Context()))
	reply := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprintln(w, body)
		}
	}
	for _, tt := range []struct {
		want, wait string
		fault      http.HandlerFunc
	}{
		{"HTTP 500 (no model)", "30000", reply(500, "no model")},
		{"HTTP 307", "30000", reply(307, "")},
		{"not a list of 1 embedding", "30000", reply(200, "<html>")},
		{"wrongly numbered", "30000", reply(200, `{"data": [{"index": 7, "embedding": [1]}]}`)},
		{"the model has changed", "30000", reply(200, `{"data": [{"embedding": [1, 2, 3]}]}`)},
		{"no answer in time", "20", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	} {
		e.reset(tt.fault)
		s.Git("config", "know.embeddingsTimeout", tt.wait)
		c, _ = s.load()
		r, err := c.Read(t.Context(), "add a schema column")
		if got := firing(c.ForPrompt(Reader{Scope: Agent}, r)); len(got) != 1 || err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, %v; want a fire and %q", got, err, tt.want)
		}
	}
}
