package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-know/git-know/internal/plain"
)

const maxLineBytes = 16 << 20

// A wire carries one JSON-RPC message a line. The SDK's own ends the
// connection at a line that is none; this one answers it, and reads on.
type wire struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	readErr  error // set before messages is closed
	closed   context.Context
	close    context.CancelFunc

	mutex   sync.Mutex
	out     io.Writer
	batches map[jsonrpc.ID]*batch // by each call that is not yet answered
}

// A batch is a list of messages on one line, whose answers go on one line too.
type batch struct {
	waiting int
	answers []json.RawMessage
}

func newWire(in io.Reader, out io.Writer) *wire {
	w := &wire{in: bufio.NewReader(in), out: out, messages: make(chan jsonrpc.Message), batches: map[jsonrpc.ID]*batch{}}
	w.closed, w.close = context.WithCancel(context.Background())
	return w
}

func (w *wire) Connect(context.Context) (sdk.Connection, error) {
	go w.readAll() // a read of standard input cannot be interrupted, so Read does not make it
	return w, nil
}

func (w *wire) SessionID() string { return "" }

func (w *wire) Close() error {
	w.close()
	return nil
}

func (w *wire) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-w.messages:
		if !ok {
			return nil, w.readErr
		}
		return message, nil
	case <-w.closed.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (w *wire) readAll() {
	defer close(w.messages)
	for w.readErr == nil {
		var line []byte
		line, w.readErr = w.readLine()
		for _, message := range w.messagesIn(line) {
			select {
			case w.messages <- message:
			case <-w.closed.Done():
				w.readErr = io.EOF
				return
			}
		}
	}
}

// readLine keeps little more than the limit of a line that is over it.
func (w *wire) readLine() (line []byte, err error) {
	for {
		part, err := w.in.ReadSlice('\n')
		if len(line) <= maxLineBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// messagesIn returns a line's messages, and refuses whatever else it holds.
func (w *wire) messagesIn(line []byte) []jsonrpc.Message {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(line) > maxLineBytes {
		w.refuse(refusal(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is over the limit of %d MiB", maxLineBytes>>20)))
		return nil
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(plain.ByteOrderMark)))
	var list []json.RawMessage
	switch {
	case len(line) == 0:
		return nil
	case !json.Valid(line):
		w.refuse(refusal(nil, jsonrpc.CodeParseError, "the line is not JSON"))
		return nil
	case line[0] == '[' && json.Unmarshal(line, &list) == nil && len(list) > 0:
		return w.openBatch(list)
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		w.refuse(refusal(line, jsonrpc.CodeInvalidRequest, notAMessage))
		return nil
	}
	return []jsonrpc.Message{message}
}

const notAMessage = "this is not a JSON-RPC 2.0 message"

func (w *wire) openBatch(list []json.RawMessage) (messages []jsonrpc.Message) {
	b := &batch{}
	for _, item := range list {
		message, err := jsonrpc.DecodeMessage(item)
		if err != nil {
			b.answers = append(b.answers, refusal(item, jsonrpc.CodeInvalidRequest, notAMessage))
			continue
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if w.batches[request.ID] != nil {
				b.answers = append(b.answers, refusal(nil, jsonrpc.CodeInvalidRequest, "two calls have one id"))
				continue
			}
			w.batches[request.ID] = b
			b.waiting++
		}
		messages = append(messages, message)
	}
	if b.waiting == 0 && len(b.answers) > 0 {
		w.refuse(b.line())
	}
	return messages
}

func (b *batch) line() []byte {
	line, _ := json.Marshal(b.answers) // each has been encoded before
	return line
}

// refusal answers something that is no message, under its id if it has one, so that its sender does not wait.
func refusal(sent []byte, code int64, why string) json.RawMessage {
	var request struct{ ID any }
	_ = json.Unmarshal(sent, &request) // then it has no id
	id, _ := jsonrpc.MakeID(request.ID)
	answer, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id.Raw(), "error": jsonrpc.Error{Code: code, Message: why}})
	return answer
}

func (w *wire) refuse(line []byte) {
	_ = w.writeLine(line) // the next real answer meets the same error
}

func (w *wire) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return fmt.Errorf("encoding a message: %w", err)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	response, ok := message.(*jsonrpc.Response)
	if !ok || w.batches[response.ID] == nil {
		return w.writeLine(line)
	}
	b := w.batches[response.ID]
	delete(w.batches, response.ID)
	b.answers = append(b.answers, line)
	if b.waiting--; b.waiting > 0 {
		return nil
	}
	return w.writeLine(b.line())
}

func (w *wire) writeLine(line []byte) error {
	_, err := w.out.Write(append(line, '\n'))
	return err
}
