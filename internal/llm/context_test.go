package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/httpjson"
)

func TestWhoseFaultAFailureIs(t *testing.T) {
	const tooLong, particular, general = "too long", "the question's", "the server's"
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{400, `{"error":{"message":"request (6318 tokens) exceeds the available context size (4096 tokens), try increasing it"}}`, tooLong},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`, tooLong},
		{400, `{"error":"The model is loaded with context length of only 4096 tokens"}`, tooLong},
		{400, `{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`, tooLong},
		{413, ``, tooLong},
		{500, `{"error":{"message":"Context size has been exceeded."}}`, tooLong},
		{200, `{"error":{"message":"context_length_exceeded"}}`, tooLong},
		{200, `{"choices":[{"finish_reason":"length"}],"usage":{"prompt_tokens":4000,"completion_tokens":96}}`, tooLong},
		{400, `{"error":{"message":"the content was filtered"}}`, particular},
		{500, `{"error":{"message":"context deadline exceeded"}}`, particular},
		{401, `bad key`, general},
		{404, `no such model`, general},
		{429, `slow down`, general},
		{503, `loading`, general},
	} {
		reply, err := completionIn(httpjson.Response{Status: c.status, Body: []byte(c.body)})
		if err == nil {
			_, err = reply.answer(question.Schema)
		}
		got := general
		if errors.Is(err, ErrTooLong) {
			got = tooLong
		} else if Particular(err) {
			got = particular
		}
		if err == nil || got != c.want {
			t.Errorf("%d %s is %s (%v), want %s", c.status, c.body, got, err, c.want)
		}
	}
}

func TestACutPromptIsToldFromAWholeOne(t *testing.T) {
	// Each server counts a token for a word, and is sent 4,200 of them.
	for _, c := range []struct {
		name, word string
		read       func(tokens int) int
		cut        bool
		requests   int
	}{
		{"whole", "word ", func(n int) int { return n }, false, 1},
		{"not counted", "word ", func(int) int { return 0 }, false, 1},
		{"whole, with long tokens", "international ", func(n int) int { return n }, false, 2},
		{"whole, with a round count", "word ", func(n int) int { return n - 4200 + 4096 }, false, 2},
		{"just cut", "word ", func(int) int { return 4096 }, true, 2},
		{"cut to half", "ab ", func(int) int { return 2562 }, true, 2},
		{"cut to an odd size", "word ", func(int) int { return 1234 }, true, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			requests := 0
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var chat chatRequest
				if err := json.NewDecoder(r.Body).Decode(&chat); err != nil {
					t.Error(err)
					return
				}
				requests++
				read := c.read(len(strings.Fields(chat.Messages[1].Content)))
				fmt.Fprintf(w, `{"choices":[{"message":{"content":"{\"title\":1}"}}],"usage":{"prompt_tokens":%d,"cost":1}}`, read)
			}))
			defer server.Close()
			model, err := Endpoint(server.URL, "", "", time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			reply, err := model.Ask(t.Context(), Request{Prompt: strings.Repeat(c.word, 4200), Schema: question.Schema})
			if errors.Is(err, ErrTooLong) != c.cut || (err != nil) != c.cut || requests != c.requests || reply.Dollars != float64(requests) {
				t.Errorf("got %v after %d requests and $%g", err, requests, reply.Dollars)
			}
		})
	}
}

func FuzzCompletion(f *testing.F) {
	for _, seed := range []string{`"content":[{"text":"{\"title\":1}"},"a",3]`, `"reasoning":"{\"title\":1}</think>{\"title\":2}"`, `"content":{}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, fields string) {
		reply, err := completionIn(httpjson.Response{Status: http.StatusOK, Body: []byte(`{"choices":[{"message":{` + fields + `}}]}`)})
		if err != nil {
			return
		}
		if _, err := reply.answer(question.Schema); err != nil && !Particular(err) {
			t.Errorf("%q stops all other work: %v", fields, err)
		}
	})
}
