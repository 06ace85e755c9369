package ways

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"strings"

	"github.com/git-know/git-know/internal/httpjson"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

const (
	// The key is not the one for know.model, which may belong to another host.
	keyVariable = "KNOW_EMBEDDINGS_KEY"
	// No token is shorter than a byte, and llama.cpp fails a whole request if one text has over 512.
	maxInput = 510
)

// An embedder is an OpenAI-compatible embeddings endpoint.
type embedder struct{ url, model string }

func newEmbedder(address, model string) (embedder, error) {
	u, err := httpjson.Route(address, "/embeddings")
	if err != nil {
		return embedder{}, fmt.Errorf("it is %w, such as http://localhost:11434/v1", err)
	}
	return embedder{u.String(), model}, nil
}

// embed returns a vector for each text. What it sends is redacted.
func (e embedder) embed(ctx context.Context, texts []string) ([]vector, error) {
	ask := struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{Model: e.model}
	for _, text := range texts {
		text = redact.Text(text)
		ask.Input = append(ask.Input, strings.ToValidUTF8(text[:min(len(text), maxInput)], ""))
	}
	response, err := httpjson.Post(ctx, e.url, os.Getenv(keyVariable), ask)
	if err != nil {
		return nil, err
	}
	if response.Status != http.StatusOK {
		said := httpjson.Brief(string(response.Body))
		return nil, fmt.Errorf("HTTP %d (%s); check know.embeddingsModel and %s", response.Status, said, keyVariable)
	}
	var reply struct {
		Data []struct {
			Index     *int
			Embedding []float64
		}
	}
	if json.Unmarshal(response.Body, &reply) != nil || len(reply.Data) != len(texts) {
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
