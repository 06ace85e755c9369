package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// KeyVariable names the environment variable that holds an endpoint's key.
const KeyVariable = "KNOW_API_KEY"

// Endpoint returns a model behind an OpenAI-compatible API, such as
// http://localhost:11434/v1. The name and the key may be empty.
func Endpoint(address, name, key string, timeout time.Duration) (*Model, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("not an http or https address")
	}
	u.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions"), "/v1") + "/chat/completions"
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

type chatResponse struct {
	status  int
	body    []byte
	retryIn time.Duration
}

func (e endpoint) send(ctx context.Context, req Request) (string, float64, error) {
	// Some servers enforce the schema without showing it to the model, and some ignore it.
	system := req.System + "\n\nReply with one JSON object and nothing else. Its schema is:\n" + string(req.Schema)
	chat := chatRequest{Model: e.name, Messages: []chatMessage{{"system", system}, {"user", req.Prompt}},
		Format: json.RawMessage(`{"type":"json_schema","json_schema":{"name":"answer","schema":` + string(req.Schema) + `}}`)}
	response, err := e.post(ctx, chat)
	switch {
	case err != nil:
	case response.status == http.StatusTooManyRequests || response.status >= 500:
		select {
		case <-ctx.Done():
		case <-time.After(response.retryIn):
			response, err = e.post(ctx, chat)
		}
	case response.status >= 400 && (bytes.Contains(response.body, []byte("response_format")) || bytes.Contains(response.body, []byte("json_schema"))):
		chat.Format = nil
		response, err = e.post(ctx, chat)
	}
	if err != nil {
		return "", 0, err
	}
	return response.answer()
}

func (e endpoint) post(ctx context.Context, chat chatRequest) (chatResponse, error) {
	body, err := json.Marshal(chat)
	if err != nil {
		return chatResponse{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return chatResponse{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	// A redirect would send the conversation somewhere that the user did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok { // its text has the address, which may hold a key
		return chatResponse{}, fmt.Errorf("%w; check that the server in know.model is running", failed.Err)
	} else if err != nil {
		return chatResponse{}, err
	}
	result := chatResponse{status: response.StatusCode, retryIn: time.Second}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		result.retryIn = time.Duration(min(seconds, 20)) * time.Second
	}
	result.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return result, errors.Join(err, response.Body.Close())
}

func (r chatResponse) answer() (string, float64, error) {
	var reply struct {
		Choices []struct {
			Message      chatMessage
			FinishReason string `json:"finish_reason"`
		}
		Usage struct{ Cost float64 } // routers give it; most servers do not
		Error struct{ Message string }
	}
	_ = json.Unmarshal(r.body, &reply) // what does not fit is reported below, in the server's words
	message := cmp.Or(reply.Error.Message, string(r.body), http.StatusText(r.status))
	switch {
	case r.status != http.StatusOK:
		return "", 0, statusError(r.status, message, "put the endpoint's key in "+KeyVariable)
	case len(reply.Choices) == 0:
		return "", 0, fmt.Errorf("the reply is not a chat completion: %q; check know.model", brief(message))
	case reply.Choices[0].FinishReason == "length":
		return "", reply.Usage.Cost, fmt.Errorf("%w: it was cut off; give the model a context of 32,000 tokens or more", ErrBadReply)
	}
	return reply.Choices[0].Message.Content, reply.Usage.Cost, nil
}
