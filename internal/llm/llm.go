// Package llm asks a language model for one JSON answer, through the user's own
// Claude Code or an OpenAI-compatible endpoint. The model gets no tools, and
// what it is sent is redacted first.
package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/httpjson"
	"github.com/git-know/git-know/internal/redact"
)

// A Request is one question.
type Request struct {
	System     string
	Prompt     string
	Schema     json.RawMessage // of the answer, which is an object
	MaxDollars float64         // where the model can be told to stop; 0 for no limit
}

// A Reply is an answer, and its price. A failed call may have a price too.
type Reply struct {
	JSON    json.RawMessage
	Dollars float64 // 0 if the model does not say
}

// A Model is a way to reach one.
type Model struct {
	Name    string // for people
	Timeout time.Duration

	// send returns the model's text, which should be JSON.
	send func(context.Context, Request) (text string, dollars float64, err error)
}

// Ask returns a JSON object that has every field that the schema requires at its top.
func (m *Model) Ask(ctx context.Context, req Request) (Reply, error) {
	timed, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	req.Prompt = redact.Text(req.Prompt)
	text, dollars, err := m.send(timed, req)
	reply := Reply{Dollars: max(dollars, 0)}
	switch {
	case err == nil:
		reply.JSON, err = objectIn(text, req.Schema)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case timed.Err() != nil:
		err = particularError{fmt.Errorf("no answer within %s; know.modelTimeout sets the seconds to wait", m.Timeout)}
	}
	if err != nil {
		return reply, fmt.Errorf("%s: %w", m.Name, err)
	}
	return reply, nil
}

// objectIn finds the answer in a text. Models put it in a code fence, after a
// sentence, or after their thoughts.
func objectIn(text string, schema json.RawMessage) (json.RawMessage, error) {
	var shape struct{ Required []string }
	if err := json.Unmarshal(schema, &shape); err != nil {
		return nil, fmt.Errorf("the schema: %w", err)
	}
	rest := strings.TrimSpace(text)
	if _, answer, thought := strings.Cut(rest, "</think>"); thought && !strings.HasPrefix(rest, "{") {
		rest = answer
	}
	problem := "is not the JSON that was asked for"
	const maxTries = 20 // each may read to the end
	for range maxTries {
		start := strings.IndexByte(rest, '{')
		if start < 0 {
			break
		}
		var object json.RawMessage
		var fields map[string]json.RawMessage
		if json.NewDecoder(strings.NewReader(rest[start:])).Decode(&object) != nil || json.Unmarshal(object, &fields) != nil {
			rest = rest[start+1:]
			continue
		}
		missing, nulls := "", 0
		for _, name := range shape.Required {
			if fields[name] == nil {
				missing = name
			} else if string(fields[name]) == "null" {
				nulls++
			}
		}
		// Beside other values a null stands for an empty one. Nulls alone are no answer.
		if nulls > 0 && nulls == len(shape.Required) {
			missing = shape.Required[0]
		}
		if missing == "" {
			return object, nil
		}
		problem, rest = fmt.Sprintf("has no field %q", missing), rest[start+len(object):]
	}
	return nil, fmt.Errorf("%w: it %s: %q", ErrBadReply, problem, httpjson.Brief(text))
}
