package ways

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/git-know/git-know/internal/plain"
)

// Tuning holds the settings that bear on matching and firing.
type Tuning struct {
	Fire             float64 // τ_s: the probability at which a way fires by meaning
	Floor            float64 // τ_k: below it, a keyword is taken for a coincidence
	ParentMultiplier float64
	ParentFloor      float64
	NearMiss         float64
	Backoff          float64
	Subagents        bool
}

// boosted is the bar for a way whose ancestor has fired.
func (t Tuning) boosted() float64 { return min(t.Fire, max(t.Fire*t.ParentMultiplier, t.ParentFloor)) }

// settings are the configuration files of agent-ways, later ones over earlier ones.
type settings struct {
	Tuning
	enabled         bool
	disabledDomains []string
	switches        map[string]bool // by id, or by prefix/*
	presets         map[string]float64
	defaultScope    Scope
	language        string
}

func defaultSettings() *settings {
	return &settings{
		Tuning:  Tuning{Fire: 0.5, Floor: 0.15, ParentMultiplier: 0.8, ParentFloor: 0.3, NearMiss: 0.05, Backoff: 2, Subagents: true},
		enabled: true, switches: map[string]bool{}, defaultScope: Agent,
		presets: map[string]float64{"once": 1, "rare": 0.4, "normal": 0.15, "frequent": 0.05},
	}
}

var yamlLine = plain.Pattern(`line (\d+)`)

// read lays a file over the settings. What it cannot read keeps its earlier value.
func (s *settings) read(file string) []Problem {
	text, err := readText(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return []Problem{{"settings", Error, file, lineIn(err), err.Error()}}
	}
	return s.parse(file, text)
}

func lineIn(err error) int {
	line := 1
	if match := yamlLine().FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1]) // it is digits
	}
	return line
}

func (s *settings) parse(file, text string) (problems []Problem) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", "  ")), &doc); err != nil {
		return []Problem{{"settings", Error, file, lineIn(err), "the whole file is ignored: " + err.Error()}}
	}
	if len(doc.Content) == 0 || doc.Content[0].Tag == "!!null" {
		return nil
	}
	complain := func(key *yaml.Node, err error) {
		problems = append(problems, Problem{"settings", Error, file, key.Line, fmt.Sprintf("%s is ignored: %v", key.Value, err)})
	}
	if err := eachEntry(doc.Content[0], func(key, value *yaml.Node) error {
		if slices.Contains([]string{"default_embed_threshold", "default_multi_embed_threshold", "keyword_gate_fraction"}, key.Value) {
			problems = append(problems, Problem{"legacy", Note, file, key.Line, key.Value + " is retired, and is ignored"})
		} else if err := s.set(key.Value, value); err != nil {
			complain(key, err)
		}
		return nil
	}); err != nil {
		complain(&yaml.Node{Value: "the whole file", Line: 1}, err)
	}
	return problems
}

// eachEntry visits the entries of a map that have a value.
func eachEntry(node *yaml.Node, visit func(key, value *yaml.Node) error) (err error) {
	if node.Kind != yaml.MappingNode {
		return errors.New("it must be a map of `key: value` lines")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if value := pair[1]; value.Alias != nil {
			err = errors.Join(err, visit(pair[0], value.Alias))
		} else if value.Tag != "!!null" {
			err = errors.Join(err, visit(pair[0], value))
		}
	}
	return err
}

func (s *settings) set(key string, value *yaml.Node) error {
	probabilities := map[string]*float64{"semantic_fire_probability": &s.Fire, "keyword_floor_probability": &s.Floor,
		"parent_threshold_multiplier": &s.ParentMultiplier, "parent_boost_floor": &s.ParentFloor, "near_miss_margin": &s.NearMiss}
	if target := probabilities[key]; target != nil {
		return setNumber(target, value, 0, 1)
	}
	switch key {
	case "refire_backoff":
		return setNumber(&s.Backoff, value, 1, 100)
	case "enabled":
		return setSwitch(&s.enabled, value)
	case "subagents":
		return setSwitch(&s.Subagents, value)
	case "disabled_domains", "disabled":
		s.disabledDomains = listOf(value)
	case "language", "output_language":
		s.language = strings.ToLower(value.Value)
	case "default_scope":
		scope, unknown := scopeOf(listOf(value))
		if unknown != "" || scope == 0 {
			return errors.New("it must be agent, subagent or teammate")
		}
		s.defaultScope = scope
	case "refire_presets":
		return eachEntry(value, func(name, value *yaml.Node) (err error) {
			var fraction float64
			if err = setNumber(&fraction, value, 0, maxRefire); err == nil {
				s.presets[strings.ToLower(name.Value)] = fraction
			}
			return err
		})
	case "ways":
		return eachEntry(value, func(id, value *yaml.Node) (err error) {
			if len(value.Content) == 2 && value.Content[0].Value == "enabled" {
				value = value.Content[1]
			}
			var on bool
			if err = setSwitch(&on, value); err == nil {
				s.switches[strings.Trim(id.Value, "/")] = on
			}
			return err
		})
	}
	return nil // agent-ways has many keys that do not bear on us
}

func setNumber(target *float64, value *yaml.Node, least, most float64) error {
	n, err := strconv.ParseFloat(value.Value, 64)
	if err != nil || math.IsNaN(n) || n < least || n > most {
		return fmt.Errorf("%q is not a number from %g to %g", value.Value, least, most)
	}
	*target = n
	return nil
}

func setSwitch(target *bool, value *yaml.Node) error {
	on, known := truth(value.Value)
	if !known {
		return fmt.Errorf("%q is not true or false", value.Value)
	}
	*target = on
	return nil
}

// listOf takes a single string, with or without commas, for a list too.
func listOf(value *yaml.Node) []string {
	items := strings.FieldsFunc(value.Value, func(r rune) bool { return r == ',' || r == ' ' })
	for _, item := range value.Content {
		items = append(items, item.Value)
	}
	return items
}

// whyOff says which setting switches a way off, if one does.
func (s *settings) whyOff(w *Way) string {
	if !s.enabled {
		return "enabled is false"
	}
	if slices.Contains(s.disabledDomains, w.Domain()) {
		return w.Domain() + " is in disabled_domains"
	}
	keys := []string{w.ID, w.ID + "/*"}
	for _, id := range w.Ancestors() {
		keys = append(keys, path.Join(id, "*"))
	}
	for _, key := range append(keys, "*") {
		if on, set := s.switches[key]; set && on {
			break
		} else if set {
			return key + " is false under ways:"
		}
	}
	return ""
}
