//go:build models

package models

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/child"
	"github.com/git-know/git-know/internal/dev/scratch"
)

// The models, by the names of their folders in MODELS_DIR, which are their names in Ollama too.
const (
	Embedder = "all-minilm"
	Chat     = "smollm2"
)

// A Server is a running program, which ends with its test.
type Server struct {
	URL string

	t     *testing.T
	world *scratch.World
}

// downloaded returns the path of something that `make models` has fetched.
func downloaded(t *testing.T, path string) string {
	dir := os.Getenv("MODELS_DIR")
	if dir == "" {
		t.Fatal("MODELS_DIR is not set; run `make models`")
	}
	return filepath.Join(dir, path)
}

// start runs a program with a HOME of its own on a free port of loopback, and waits until a path answers.
func start(t *testing.T, program, readyPath string, args ...string) Server {
	w := scratch.Isolate(t, t.TempDir())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.Check(err)
	address := listener.Addr().(*net.TCPAddr)
	w.Check(listener.Close())

	var log bytes.Buffer
	cmd := child.Command(t.Context(), downloaded(t, filepath.Join(program, "bin", program)), args...)
	cmd.Env = append(w.Env, "OLLAMA_HOST="+address.String(), "OLLAMA_NO_CLOUD=1", "MKL_NUM_THREADS=1",
		"LLAMA_ARG_HOST="+address.IP.String(), fmt.Sprint("LLAMA_ARG_PORT=", address.Port))
	cmd.Stdout, cmd.Stderr = &log, &log
	child.KillAsGroup(cmd)
	w.Check(cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it is killed
		close(ended)
	}()
	t.Cleanup(func() {
		if <-ended; t.Failed() {
			t.Logf("%s said:\n%s", program, &log)
		}
	})

	s := Server{"http://" + address.String(), t, w}
	for !s.answers(readyPath) {
		select {
		case <-ended:
			t.Fatalf("%s has ended", program)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return s
}

func (s Server) answers(path string) bool {
	_, err := s.request(s.t.Context(), http.MethodGet, path, nil)
	return err == nil
}

func (s Server) request(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %s: %s", path, response.Status, reply)
	}
	return reply, err
}

// Post sends JSON, and returns the reply.
func (s Server) Post(path string, fields map[string]any) []byte {
	body, err := json.Marshal(fields)
	s.world.Check(err)
	reply, err := s.request(s.t.Context(), http.MethodPost, path, body)
	s.world.Check(err)
	return reply
}

// Ollama serves a model on one thread. The parameters are those of a Modelfile.
func Ollama(t *testing.T, model string, parameters map[string]any) Server {
	s := start(t, "ollama", "/api/version", "serve")
	parameters["num_thread"] = 1
	// `ollama create` takes 1_Pooling/config.json for config.json, so this goes through the API.
	create := map[string]any{"model": model, "files": s.upload(model), "parameters": parameters, "stream": false}
	if model == Chat { // which makes it several times as fast
		create["quantize"] = "q8_0"
	}
	s.Post("/api/create", create)
	return s
}

// upload gives Ollama a model's files, and returns their digests by name.
func (s Server) upload(model string) map[string]string {
	files, digests := os.DirFS(downloaded(s.t, model)), map[string]string{}
	for _, pattern := range []string{"*.json", "*/config.json", "*.safetensors"} {
		names, err := fs.Glob(files, pattern)
		s.world.Check(err)
		for _, name := range names {
			data, err := fs.ReadFile(files, name)
			s.world.Check(err)
			digests[name] = fmt.Sprintf("sha256:%x", sha256.Sum256(data))
			_, err = s.request(s.t.Context(), http.MethodPost, "/api/blobs/"+digests[name], data)
			s.world.Check(err)
		}
	}
	return digests
}

// Loaded reports whether Ollama has a model in memory, or is loading it.
func (s Server) Loaded(model string) bool {
	running, err := s.request(s.t.Context(), http.MethodGet, "/api/ps", nil)
	s.world.Check(err)
	return strings.Contains(string(running), model)
}

var weightsLine = regexp.MustCompile(`(?m)^FROM (.+)$`)

// LlamaCpp serves a model on one thread. Ollama converts the weights, which llama.cpp would need PyTorch for.
func LlamaCpp(t *testing.T, model string, args ...string) Server {
	converter := Ollama(t, model, map[string]any{})
	var shown struct{ Modelfile string }
	converter.world.Check(json.Unmarshal(converter.Post("/api/show", map[string]any{"model": model}), &shown))
	weights := weightsLine.FindStringSubmatch(shown.Modelfile)
	if weights == nil {
		t.Fatalf("Ollama names no weights in:\n%s", shown.Modelfile)
	}
	return start(t, "llama-server", "/health", append([]string{"--model", weights[1], "--threads", "1", "--parallel", "1", "--offline"}, args...)...)
}
