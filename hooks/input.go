package hooks

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/plain"
)

// An edit's payload holds the whole file, of which we need only the name.
const (
	maxStringBytes  = agent.MaxString
	maxPayloadBytes = 4 << 20 // once its strings are cut
)

// readEvent also returns the client that sent the event, which need not be the one that the hook names.
func readEvent(named agent.Client, name string, stdin io.Reader) (agent.Client, agent.Event, error) {
	type sent struct {
		by    agent.Client
		event agent.Event
	}
	read, err := guard(inputDeadline, func(context.Context) (sent, error) {
		payload, err := readShortened(bufio.NewReaderSize(stdin, 32<<10))
		in := agent.Input{Payload: bytes.TrimPrefix(payload, []byte(plain.ByteOrderMark)), Event: name, Getenv: os.Getenv}
		sender, found := clients.Sender(named, in)
		if !found {
			return sent{}, nil
		}
		event, decodeErr := sender.Decode(in)
		if err == nil && decodeErr != nil {
			err = fmt.Errorf("the input is not a hook event: %w", decodeErr)
		}
		return sent{sender, event}, err
	})
	return read.by, read.event, err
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
