package ways

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/safefile"
	gitsettings "github.com/git-know/git-know/internal/settings"
)

const (
	batchSize = 16
	loadTime  = time.Minute
)

// ErrLate means that the endpoint may be loading its model, which [Catalog.Warm] waits for.
var ErrLate = errors.New("no answer in time (know.embeddingsTimeout sets the milliseconds)")

// A model is the endpoint in know.embeddings, and the vectors that it has given for the ways.
type model struct {
	embedder
	fit  gitsettings.Calibration
	wait time.Duration

	file  string // "" where nothing may be written
	known []aliasVector
}

type aliasVector struct {
	digest int64 // of the alias
	vector vector
}

func (w *Way) alias() string { return w.Description + " " + w.Vocabulary }

func digest(text string) int64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text)) // a hash cannot fail
	return int64(sum.Sum64())
}

// model returns nil if there is none to ask, or nothing to ask it about.
func (c *Catalog) model() (*model, error) {
	if !c.UsesVectors() {
		return nil, nil
	}
	e, addressErr := newEmbedder(gitsettings.Embeddings.Text(c.config), gitsettings.EmbeddingsModel.Text(c.config))
	fit, fitErr := gitsettings.EmbeddingsCalibration.Read(c.config)
	wait, waitErr := gitsettings.EmbeddingsTimeout.Read(c.config)
	if err := errors.Join(addressErr, fitErr, waitErr); err != nil {
		return nil, err
	}
	m := &model{embedder: e, fit: fit, wait: time.Duration(min(wait, 60_000)) * time.Millisecond}
	if c.Repo.Enabled() {
		m.file = filepath.Join(c.Repo.TreeStateDir(), "cache", "ways.vectors")
		data, _ := os.ReadFile(m.file) // without it, the endpoint is asked again
		if in := unseal(data); !m.code(in) || in.failed {
			m.known = nil
		}
	}
	return m, nil
}

// code writes or reads the cache, and reports whether it is this model's.
func (m *model) code(c *codec) bool {
	ours := digest(m.url + " " + m.model) // not the address itself, which may hold a key
	found := ours
	number(c, &found)
	list(c, &m.known, func(v *aliasVector) {
		number(c, &v.digest)
		c.text((*string)(&v.vector))
	})
	return found == ours
}

func (m *model) vectorOf(w *Way) vector {
	wanted := digest(w.alias())
	if i := slices.IndexFunc(m.known, func(v aliasVector) bool { return v.digest == wanted }); i >= 0 {
		return m.known[i].vector
	}
	return ""
}

// learn embeds the ways that have no vector yet. It keeps what it got before
// ctx ended, so that a slow endpoint catches up over several calls.
func (m *model) learn(ctx context.Context, all []Way) (err error) {
	var missing []*Way
	var kept []aliasVector
	for i := range all {
		if w := &all[i]; !w.byMeaning() {
			continue
		} else if v := m.vectorOf(w); v != "" {
			kept = append(kept, aliasVector{digest(w.alias()), v})
		} else {
			missing = append(missing, w)
		}
	}
	m.known = kept
	for batch := range slices.Chunk(missing, batchSize) {
		var texts []string
		for _, w := range batch {
			texts = append(texts, w.alias())
		}
		var vectors []vector
		if vectors, err = m.embed(ctx, texts); err != nil {
			break
		}
		for i, w := range batch {
			m.known = append(m.known, aliasVector{digest(w.alias()), vectors[i]})
		}
	}
	if len(m.known) > len(kept) {
		err = errors.Join(err, m.save())
	}
	return err
}

func (m *model) save() error {
	if m.file == "" {
		return nil
	}
	out := &codec{writing: true}
	m.code(out)
	return safefile.Write(m.file, out.sealed(), safefile.Private)
}

// Prepare gets the ways' vectors ahead of the first prompt, for as long as ctx lasts.
func (c *Catalog) Prepare(ctx context.Context) error {
	m, err := c.model()
	if m != nil {
		err = m.learn(ctx, c.All)
	}
	return fallback(err)
}

// UsesVectors reports whether prompts are sent to an endpoint.
func (c *Catalog) UsesVectors() bool {
	return gitsettings.Embeddings.Text(c.config) != "" && slices.ContainsFunc(c.All, func(w Way) bool { return w.byMeaning() })
}

// Warm has the endpoint load its model, and gets the ways' vectors. Ollama unloads
// an idle model, and gives up loading it when the caller hangs up, as a hook must.
func (c *Catalog) Warm(ctx context.Context) error {
	m, err := c.model()
	if m == nil {
		return fallback(err)
	}
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	if _, err := m.embed(ctx, []string{"ready"}); err != nil {
		return fallback(err)
	}
	return fallback(m.learn(ctx, c.All))
}

// fallback does not wrap the context's error, since a slow endpoint is not a hook that ran out of time.
func fallback(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("know.embeddings: %w; matching by words alone", ErrLate)
	}
	return errors.New("know.embeddings: " + err.Error() + "; matching by words alone")
}

// weighVectors waits for know.embeddingsTimeout or, if it is patient, until a model has had time to load.
func (c *Catalog) weighVectors(ctx context.Context, r *Reading, patient bool) error {
	if len(r.sentences) == 0 {
		return nil
	}
	m, err := c.model()
	if m == nil {
		return fallback(err)
	}
	if patient {
		m.wait = loadTime
	}
	ctx, cancel := context.WithTimeout(ctx, m.wait)
	defer cancel()
	if err := m.learn(ctx, c.All); err != nil {
		return fallback(err)
	}
	sentences, err := m.embed(ctx, r.sentences)
	if err != nil {
		return fallback(err)
	}
	weights := make([]float64, len(c.All))
	for i := range c.All {
		if !c.All[i].byMeaning() {
			continue
		}
		alias := m.vectorOf(&c.All[i])
		if len(alias) != len(sentences[0]) {
			m.known = nil
			return fallback(errors.Join(errors.New("the model has changed, so the ways will be embedded again"), m.save()))
		}
		for _, sentence := range sentences {
			weights[i] = max(weights[i], m.fit.Probability(alias.cosine(sentence)))
		}
	}
	r.vectors = weights
	return nil
}
