package hooks

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/git-know/git-know/internal/plain"
)

// A payload is the client's account of one event.
type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	AgentID    string `json:"agent_id"`
	AgentType  string `json:"agent_type"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`

	Source      string `json:"source"`
	Prompt      string `json:"prompt"`
	LastMessage string `json:"last_assistant_message"`

	CallID      string          `json:"tool_use_id"`
	Tool        string          `json:"tool_name"`
	Input       json.RawMessage `json:"tool_input"`
	Response    json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
	DurationMS  float64         `json:"duration_ms"`
	Window      struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`

	raw []byte // with its long strings cut
}

// An edit's payload holds the whole file, of which we need only the name.
const (
	maxStringBytes  = 128 << 10
	maxPayloadBytes = 4 << 20 // once its strings are cut
)

func readPayload(stdin io.Reader) (payload, error) {
	data, err := readShortened(bufio.NewReaderSize(stdin, 32<<10))
	if err != nil {
		return payload{}, err
	}
	event := payload{raw: bytes.TrimPrefix(data, []byte(plain.ByteOrderMark))}
	err = json.Unmarshal(event.raw, &event)
	if _, oddField := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!oddField || event.Name == "") {
		return payload{}, fmt.Errorf("the input is not a hook event: %w", err)
	}
	return event, nil
}

// skipInString passes over what is buffered of a string, but not its closing quote or half of an escape.
func skipInString(in *bufio.Reader) {
	buffered, _ := in.Peek(in.Buffered()) // neither this nor Discard can fail within the buffer
	n := 0
	for n < len(buffered)-1 && buffered[n] != '"' {
		if buffered[n] == '\\' {
			n++
		}
		n++
	}
	_, _ = in.Discard(n)
}

// readShortened reads JSON and cuts each long string, so that a payload of any
// size takes little memory.
func readShortened(in *bufio.Reader) ([]byte, error) {
	var out []byte
	inString, escaped, cutting := false, false, false
	start, lastEscape := 0, -1 // of the current string, in out
	for len(out) <= maxPayloadBytes {
		if cutting && !escaped {
			skipInString(in)
		}
		c, err := in.ReadByte()
		if errors.Is(err, io.EOF) {
			return out, nil
		} else if err != nil {
			return nil, err
		}
		switch {
		case escaped:
			escaped = false
		case c == '"':
			inString, cutting, start = !inString, false, len(out)
		case inString && c == '\\':
			if escaped = true; !cutting {
				cutting, lastEscape = len(out)-start > maxStringBytes, len(out)
			}
		case inString && len(out)-start > maxStringBytes && len(out)-lastEscape >= len(`\u0000`):
			cutting = true
		}
		if !cutting {
			out = append(out, c)
		}
	}
	// Reading on spares the client a broken pipe.
	_, err := io.Copy(io.Discard, in)
	return nil, errors.Join(fmt.Errorf("the event is over the limit of %d MiB", maxPayloadBytes>>20), err)
}
