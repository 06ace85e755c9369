//go:build models

package ways

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/git-know/git-know/internal/dev/models"
	gitsettings "github.com/git-know/git-know/internal/settings"
)

// A weighed is a prompt that the model has read once, so that any calibration can be tried on it.
type weighed struct {
	labelled
	reading *Reading
	cosines []float64 // for each way; nil if the prompt is about nothing
}

// TestRealModelCalibration fits know.embeddingsCalibration to the odd lines of the prompts in
// WAYS_ROUTING, and of the file in WAYS_PROMPTS if there is one. It measures the even lines.
func TestRealModelCalibration(t *testing.T) {
	s, prompts := siteWithLabelledWays(t)
	s.Git("config", "know.embeddings", models.LlamaCpp(t, models.Embedder, "--embeddings").URL)
	c, _ := s.load()
	tuning, heldOut := halves(s.weigh(c, prompts))
	var moreTuning, moreHeldOut []weighed
	if file := os.Getenv("WAYS_PROMPTS"); file != "" {
		moreTuning, moreHeldOut = halves(s.weigh(c, s.labelledIn(file)))
	}
	fitted := c.fit(slices.Concat(tuning, moreTuning))
	standard, err := gitsettings.EmbeddingsCalibration.Read(c.config)
	s.Check(err)
	report := func(name string, prompts []weighed) {
		if len(prompts) > 0 {
			t.Logf("%s\nby words alone: %v\nwith the default %v: %v\nwith the fitted %.1f: %v", name, c.route(prompts, nil),
				standard, c.route(prompts, &standard), fitted, c.route(prompts, &fitted))
		}
	}
	report("routing.tsv, tuned on", tuning)
	report("routing.tsv, held out", heldOut)
	report("WAYS_PROMPTS, tuned on", moreTuning)
	report("WAYS_PROMPTS, held out", moreHeldOut)
	if got := c.route(heldOut, &standard); 4*got.right < 3*got.related {
		t.Errorf("the default misses over a quarter of the prompts that were held out: %v", got)
	}
}

func halves(prompts []weighed) (odd, even []weighed) {
	for pair := range slices.Chunk(prompts, 2) {
		odd = append(odd, pair[0])
		even = append(even, pair[1:]...)
	}
	return odd, even
}

func (s site) weigh(c *Catalog, prompts []labelled) (all []weighed) {
	fit, err := gitsettings.EmbeddingsCalibration.Read(c.config)
	s.Check(err)
	s.Check(c.Warm(s.t.Context()))
	for _, p := range prompts {
		w := weighed{labelled: p, reading: c.read(p.text)}
		s.Check(c.weighVectors(s.t.Context(), w.reading, true))
		for _, probability := range w.reading.vectors {
			w.cosines = append(w.cosines, (logit(probability)-fit.Intercept)/fit.Slope)
		}
		all = append(all, w)
	}
	return all
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }

// route uses no vectors if the calibration is nil.
func (c *Catalog) route(prompts []weighed, fit *gitsettings.Calibration) (total tally) {
	for _, p := range prompts {
		p.reading.vectors = nil
		for i := 0; fit != nil && i < len(p.cosines); i++ {
			p.reading.vectors = append(p.reading.vectors, fit.Probability(p.cosines[i]))
		}
		total.add(p.labelled, firing(c.try(Trial{Prompt: p.text, Scope: Agent}, p.reading)))
	}
	return total
}

// fit tries each pair of cosines for τ_s and τ_k. So few prompts leave many pairs equally good, so it takes their mean.
func (c *Catalog) fit(prompts []weighed) gitsettings.Calibration {
	best, ties := math.MinInt, 0.0
	var fires, floors float64
	for fire := 20.0; fire <= 60; fire += 2 {
		for floor := 0.0; floor < fire; floor += 2 {
			candidate := c.through(fire/100, floor/100)
			worth := c.route(prompts, &candidate).worth()
			if worth > best {
				best, ties, fires, floors = worth, 0, 0, 0
			}
			if worth == best {
				ties, fires, floors = ties+1, fires+fire/100, floors+floor/100
			}
		}
	}
	return c.through(fires/ties, floors/ties)
}

// through returns the calibration that puts τ_s and τ_k at two cosines.
func (c *Catalog) through(fire, floor float64) gitsettings.Calibration {
	slope := (logit(c.Fire) - logit(c.Floor)) / (fire - floor)
	return gitsettings.Calibration{Slope: slope, Intercept: logit(c.Fire) - slope*fire}
}

// worth takes a missed prompt, or an unrelated one that fires, to be as bad as four other fires.
func (t tally) worth() int { return 4*(t.right-t.noisy) - t.others }
