package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/httpjson"
)

// KeyVariable names the environment variable that holds an endpoint's key.
const KeyVariable = "KNOW_API_KEY"

// Endpoint returns a model behind an OpenAI-compatible API, such as
// http://localhost:11434/v1. The name and the key may be empty.
func Endpoint(address, name, key string, timeout time.Duration) (*Model, error) {
	u, err := httpjson.Route(address, "/chat/completions")
	if err != nil {
		return nil, err
	}
	e := endpoint{u.String(), name, key}
	return &Model{Name: strings.TrimPrefix(name+" at ", " at ") + u.Host, Timeout: timeout, send: e.send}, nil
}

type endpoint struct{ url, name, key string }

type chatRequest struct {
	Model     string          `json:"model,omitempty"`
	Messages  []chatMessage   `json:"messages"`
	Format    json.RawMessage `json:"response_format,omitempty"`
	MaxTokens int             `json:"max_tokens,omitempty"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (e endpoint) send(ctx context.Context, req Request) (string, float64, error) {
	// Some servers enforce the schema without showing it to the model, and some ignore it.
	system := req.System + "\n\nReply with one JSON object and nothing else. Its schema is:\n" + string(req.Schema)
	chat := chatRequest{Model: e.name, Messages: []chatMessage{{"system", system}, {"user", req.Prompt}},
		Format: json.RawMessage(`{"type":"json_schema","json_schema":{"name":"answer","schema":` + string(req.Schema) + `}}`)}
	response, err := e.post(ctx, chat)
	if err != nil {
		return "", 0, err
	}
	reply, err := completionIn(response)
	dollars, tokensRead := reply.Usage.Cost, reply.Usage.PromptTokens
	if err != nil {
		return "", dollars, err
	}
	if looksCut(len(system)+len(req.Prompt), tokensRead) {
		cut, more, err := e.confirmCut(ctx, system, req.Prompt, tokensRead)
		dollars += more
		if cut {
			err = fmt.Errorf("%w: the server read only %d tokens of it", ErrTooLong, tokensRead)
		}
		if err != nil {
			return "", dollars, err
		}
	}
	text, err := reply.answer(req.Schema)
	return text, dollars, err
}

// post tries once more if the server is busy, or cannot enforce a schema.
func (e endpoint) post(ctx context.Context, chat chatRequest) (httpjson.Response, error) {
	response, err := httpjson.Post(ctx, e.url, e.key, chat)
	switch {
	case err != nil:
	case response.Status == http.StatusTooManyRequests || response.Status >= 500:
		select {
		case <-ctx.Done():
		case <-time.After(retryAfter(response)):
			response, err = httpjson.Post(ctx, e.url, e.key, chat)
		}
	case refusesSchema(response):
		chat.Format = nil
		response, err = httpjson.Post(ctx, e.url, e.key, chat)
	}
	if err != nil {
		return response, fmt.Errorf("%w; check that the server in know.model is running", err)
	}
	return response, nil
}

func retryAfter(r httpjson.Response) time.Duration {
	seconds, err := strconv.Atoi(r.Header.Get("Retry-After"))
	if err != nil {
		return time.Second
	}
	return time.Duration(min(seconds, 20)) * time.Second
}

func refusesSchema(r httpjson.Response) bool {
	return r.Status >= 400 && (bytes.Contains(r.Body, []byte("response_format")) || bytes.Contains(r.Body, []byte("json_schema")))
}

// looksCut reports whether a server may have read only part of a prompt. Ollama
// does that to one that is over its context, and answers as if nothing had happened.
func looksCut(promptBytes, tokensRead int) bool {
	const (
		smallestContext   = 256
		mostBytesPerToken = 6 // prose has four or five
	)
	// It keeps as many tokens as the context holds, or half of them, give or take a few.
	isNearMultiple := func(of int) bool { return (tokensRead+1)%of <= 3 }
	return tokensRead >= smallestContext &&
		(promptBytes > mostBytesPerToken*tokensRead || isNearMultiple(512) || isNearMultiple(500))
}

// confirmCut sends a prompt again with more words. A server that counts no more tokens than before is cutting it.
func (e endpoint) confirmCut(ctx context.Context, system, prompt string, tokensRead int) (cut bool, dollars float64, err error) {
	longer := prompt + strings.Repeat(" and more", 8)
	response, err := e.post(ctx, chatRequest{Model: e.name, Messages: []chatMessage{{"system", system}, {"user", longer}}, MaxTokens: 1})
	if err != nil {
		return false, 0, err
	}
	again, _ := completionIn(response) // a server that refuses this counts nothing, and is not one that cuts
	return again.Usage.PromptTokens == tokensRead, again.Usage.Cost, nil
}
