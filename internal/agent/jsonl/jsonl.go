// Package jsonl reads what clients write: transcripts with one JSON value a line, and JSON whose shape may change.
package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/git-know/git-know/internal/agent"
)

// MaxLine bounds memory. A longer line is an image or a whole file, and is skipped.
const MaxLine = 2 << 20

const maxLookBack = 8 << 20

// Unmarshal leaves a field of an unexpected type empty, and still reads the rest.
func Unmarshal(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrongType.Field != "" {
		return nil
	}
	return err
}

// Fields reads a tool's input or response. Give each tool a type of its own,
// because the first use of a type costs a hook time for each of its fields.
func Fields[T any](data json.RawMessage) (into T) {
	_ = json.Unmarshal(data, &into) // a field of another shape is left empty, and the rest still count
	return into
}

// A Parser reads one client's transcript.
type Parser interface {
	// EntriesIn reads the line at the cursor. The line's bytes are reused after the call.
	EntriesIn(line []byte) []agent.Entry
	// Unanswered returns, at the transcript's end, the calls that have no result yet.
	Unanswered() []agent.Entry
}

// Read is [agent.Transcripts.Read] for a parser, which may look at other parts of the open file.
func Read(ctx context.Context, cursor *agent.Cursor, newParser func(file io.ReaderAt) Parser) iter.Seq2[agent.Entry, error] {
	return func(yield func(agent.Entry, error) bool) {
		file, err := os.Open(cursor.Path)
		if err == nil {
			defer func() { _ = file.Close() }() // it was only read
			err = read(ctx, file, cursor, newParser(file), func(e agent.Entry) bool { return yield(e, nil) })
		}
		if err != nil {
			yield(agent.Entry{}, err)
		}
	}
}

func read(ctx context.Context, file io.ReaderAt, cursor *agent.Cursor, parser Parser, yield func(agent.Entry) bool) error {
	yieldAll := func(entries []agent.Entry) bool {
		for _, e := range entries {
			e.End = cursor.Offset
			if !yield(e) {
				return false
			}
		}
		return true
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(file, cursor.Offset, 1<<62), MaxLine)
	skipped := 0 // of a line that is too long
	for ctx.Err() == nil {
		raw, err := lines.ReadSlice('\n')
		atEnd := errors.Is(err, io.EOF)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			skipped += len(raw)
			continue
		case atEnd && (skipped > 0 || !json.Valid(raw)):
			yieldAll(parser.Unanswered())
			return nil // the client is still writing this line, if there is one
		case err != nil && !atEnd:
			return err
		}
		var entries []agent.Entry
		if skipped == 0 {
			entries = parser.EntriesIn(raw)
		} else {
			cursor.Unread++
		}
		cursor.Offset += int64(skipped + len(raw))
		skipped = 0
		if !yieldAll(entries) {
			return nil
		}
	}
	return ctx.Err()
}

// Damaged reports, without parsing it, that a line is neither blank nor an object.
func Damaged(line []byte) bool {
	trimmed := bytes.TrimSpace(line)
	return len(trimmed) > 0 && (trimmed[0] != '{' || trimmed[len(trimmed)-1] != '}')
}

// Backwards yields a file's last lines, last first. A file that cannot be read has none.
func Backwards(path string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return
		}
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer func() { _ = file.Close() }() // it was only read
		for line := range Before(file, info.Size()) {
			if !yield(line) {
				return
			}
		}
	}
}

// Before yields the lines that come shortly before an offset, last first.
func Before(file io.ReaderAt, offset int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var rest []byte // the end of a line whose start is still to be read
		end := offset
		for size := int64(16 << 10); end > 0 && offset-end < maxLookBack; size *= 2 {
			start := max(0, end-size)
			chunk := make([]byte, end-start, int(end-start)+len(rest))
			if _, err := file.ReadAt(chunk, start); err != nil && err != io.EOF {
				return
			}
			rest = append(chunk, rest...)
			end = start
			for at := bytes.LastIndexByte(rest, '\n'); at >= 0; at = bytes.LastIndexByte(rest, '\n') {
				if !yield(rest[at+1:]) {
					return
				}
				rest = rest[:at]
			}
		}
		yield(rest)
	}
}

// Since yields a file's last lines back to an offset, last first, each with where it starts.
// It leaves out a last line that has no line end yet. The size is that of the lines that are whole.
func Since(path string, offset int64) (lines iter.Seq2[int64, []byte], size int64) {
	none := func(func(int64, []byte) bool) {}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return none, offset
	}
	if info.Size() < offset { // it was replaced
		return none, info.Size()
	}
	start := max(offset, info.Size()-maxLookBack)
	data := make([]byte, info.Size()-start)
	file, err := os.Open(path)
	if err != nil {
		return none, offset
	}
	defer func() { _ = file.Close() }() // it was only read
	n, _ := file.ReadAt(data, start)    // what is missing is read the next time
	data = data[:bytes.LastIndexByte(data[:n], '\n')+1]
	return func(yield func(int64, []byte) bool) {
		for end := len(data); end > 0; {
			begin := bytes.LastIndexByte(data[:end-1], '\n') + 1
			if !yield(start+int64(begin), data[begin:end]) {
				return
			}
			end = begin
		}
	}, start + int64(len(data))
}

// First returns a file's first line, or nil if that cannot be read.
func First(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would wait
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // it was only read
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, MaxLine)
	lines.Scan()
	return lines.Bytes()
}
