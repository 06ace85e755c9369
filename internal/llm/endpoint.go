package llm

import (
	"bytes"
	"cmp"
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
	Model    string          `json:"model,omitempty"`
	Messages []chatMessage   `json:"messages"`
	Format   json.RawMessage `json:"response_format,omitempty"`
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
		return "", 0, fmt.Errorf("%w; check that the server in know.model is running", err)
	}
	return answerIn(response)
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

func answerIn(r httpjson.Response) (string, float64, error) {
	var reply struct {
		Choices []struct {
			Message      chatMessage
			FinishReason string `json:"finish_reason"`
		}
		Usage struct{ Cost float64 } // routers give it; most servers do not
		Error struct{ Message string }
	}
	_ = json.Unmarshal(r.Body, &reply) // what does not fit is reported below, in the server's words
	message := cmp.Or(reply.Error.Message, string(r.Body), http.StatusText(r.Status))
	switch {
	case r.Status != http.StatusOK:
		return "", 0, statusError(r.Status, message, "put the endpoint's key in "+KeyVariable)
	case len(reply.Choices) == 0:
		return "", 0, fmt.Errorf("the reply is not a chat completion: %q; check know.model", httpjson.Brief(message))
	case reply.Choices[0].FinishReason == "length":
		return "", reply.Usage.Cost, fmt.Errorf("%w: it was cut off; give the model a context of 32,000 tokens or more", ErrBadReply)
	}
	return reply.Choices[0].Message.Content, reply.Usage.Cost, nil
}
