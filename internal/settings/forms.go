package settings

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
)

// A form is what a setting's value must look like.
type form[T any] struct {
	wants string
	parse func(string) (T, bool)
	slip  func(T) bool // if it is not nil, picks out values that work, but that doctor reports
}

var (
	text        = form[string]{wants: "a text", parse: func(value string) (string, bool) { return value, true }}
	onOrOff     = form[bool]{wants: "true or false", parse: parseSwitch}
	count       = form[int]{wants: "a whole number above 0", parse: parseCount}
	amount      = form[float64]{wants: "a number", parse: parseAmount}
	hour        = form[float64]{wants: "an hour from 0 to 24", parse: parseAmount, slip: func(n float64) bool { return n > 24 }}
	age         = form[time.Time]{wants: "days (90), a length of time (2 weeks) or never", parse: parseAge}
	address     = form[string]{wants: "an http or https address", parse: parseAddress}
	calibration = form[Calibration]{wants: "a positive slope and an intercept", parse: parseCalibration}
)

func parseSwitch(value string) (on, ok bool) {
	value = strings.ToLower(value)
	on = slices.Contains([]string{"true", "yes", "on", "1"}, value)
	return on, on || slices.Contains([]string{"false", "no", "off", "0"}, value)
}

func parseCount(value string) (int, bool) {
	n, err := strconv.Atoi(value)
	return n, err == nil && n > 0
}

func parseAmount(value string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.Trim(value, "$ "), 64)
	return n, err == nil && n >= 0 && n < 1e9
}

// parseAge returns the moment that is that long ago.
func parseAge(value string) (time.Time, bool) {
	if strings.EqualFold(value, "never") {
		return time.Unix(0, 0), true
	}
	if strings.Trim(value, "0123456789") == "" {
		value += " days"
	}
	now := time.Now()
	then, ok := plain.ParseTime(value, now)
	return then, ok && then.Before(now)
}

func parseAddress(value string) (string, bool) {
	u, err := url.Parse(value)
	return value, err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// A Calibration turns the cosine of two embeddings into a probability.
type Calibration struct{ Slope, Intercept float64 }

// Probability is that of two texts being about one thing.
func (c Calibration) Probability(cosine float64) float64 {
	return 1 / (1 + math.Exp(-(c.Slope*cosine + c.Intercept)))
}

func parseCalibration(value string) (c Calibration, ok bool) {
	_, err := fmt.Sscan(strings.ReplaceAll(value, ",", " "), &c.Slope, &c.Intercept)
	return c, err == nil && c.Slope > 0 && c.Slope+math.Abs(c.Intercept) < 1e6
}
