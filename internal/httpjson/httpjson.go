// Package httpjson posts JSON to an OpenAI-compatible server that the user has named.
package httpjson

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
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

const maxReplyBytes = 16 << 20

// Route returns the URL of a route such as /embeddings. The address may end in the route, in /v1, or in the host.
func Route(address, route string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("not an http or https address")
	}
	base := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), route)
	u.Path = cmp.Or(base, "/v1") + route
	return u, nil
}

// A Response is what a server said, whatever its status.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Post sends a value, with the key if there is one.
func Post(ctx context.Context, address, key string, value any) (Response, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return Response{}, fmt.Errorf("encoding the request: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Response{}, withoutAddress(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	// A redirect would send the user's words somewhere that the user did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return Response{}, withoutAddress(err)
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return Response{}, fmt.Errorf("reading the reply: %w", err)
	}
	return Response{response.StatusCode, response.Header, body}, nil
}

// withoutAddress keeps the address out of an error, since it may hold a key.
func withoutAddress(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// Brief makes what a server or a model said fit for an error message.
func Brief(text string) string {
	return plain.Clip(plain.Line(redact.Text(plain.Clip(text, 8000))), 200)
}
