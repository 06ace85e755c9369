package ways

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

const (
	defaultModel = "all-minilm"
	// The key is not the one for know.model, which may belong to another host.
	keyVariable   = "KNOW_EMBEDDINGS_KEY"
	maxReplyBytes = 16 << 20
)

// An embedder is an OpenAI-compatible embeddings endpoint.
type embedder struct{ url, model string }

func newEmbedder(address, model string) (embedder, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return embedder{}, errors.New("it is not an http or https address, such as http://localhost:11434/v1")
	}
	u.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/embeddings"), "/v1") + "/embeddings"
	return embedder{u.String(), cmp.Or(model, defaultModel)}, nil
}

// embed returns a vector for each text. What it sends is redacted.
func (e embedder) embed(ctx context.Context, texts []string) ([]vector, error) {
	ask := struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{Model: e.model}
	for _, text := range texts {
		ask.Input = append(ask.Input, plain.Clip(redact.Text(text), 1000))
	}
	body, _ := json.Marshal(ask) // strings always encode
	body, err := e.post(ctx, body)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Data []struct {
			Index     *int
			Embedding []float64
		}
	}
	if json.Unmarshal(body, &reply) != nil || len(reply.Data) != len(texts) {
		return nil, fmt.Errorf("the reply is not a list of %s", plain.Count(len(texts), "embedding"))
	}
	vectors := make([]vector, len(texts))
	for i, item := range reply.Data {
		if item.Index != nil {
			i = *item.Index
		}
		if i < 0 || i >= len(vectors) || vectors[i] != "" || len(item.Embedding) == 0 || len(item.Embedding) != len(reply.Data[0].Embedding) {
			return nil, errors.New("the reply's embeddings are empty, of unequal lengths, or wrongly numbered")
		}
		vectors[i] = newVector(item.Embedding)
	}
	return vectors, nil
}

func (e embedder) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if key := os.Getenv(keyVariable); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	// A redirect would send the prompt somewhere that the user did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok { // its text has the address, which may hold a key
		return nil, failed.Err
	} else if err != nil {
		return nil, err
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err = errors.Join(err, response.Body.Close()); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("HTTP %d (%s); check know.embeddingsModel and %s", response.StatusCode,
			plain.Clip(plain.Line(redact.Text(plain.Clip(string(body), 8000))), 200), keyVariable)
	}
	return body, err
}

// A vector has a signed byte for each dimension, which moves a cosine by about 0.001.
type vector string

func newVector(values []float64) vector {
	largest, packed := math.SmallestNonzeroFloat64, make([]byte, len(values))
	for _, value := range values {
		largest = max(largest, math.Abs(value))
	}
	for i, value := range values {
		packed[i] = byte(int8(math.Round(value / largest * math.MaxInt8)))
	}
	return vector(packed)
}

// cosine needs vectors of one length.
func (v vector) cosine(other vector) float64 {
	var both, ours, theirs int
	for i := range len(v) {
		a, b := int(int8(v[i])), int(int8(other[i]))
		both, ours, theirs = both+a*b, ours+a*a, theirs+b*b
	}
	return float64(both) / max(1, math.Sqrt(float64(ours)*float64(theirs)))
}
