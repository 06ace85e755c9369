package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

const maxImportBytes = 128 << 20

// Imported counts the lines of an import.
type Imported struct {
	Added int `json:"imported"`
	Known int `json:"duplicates"`
}

// Import loads findings from JSON lines, all or none. It leaves out those that
// were ever recorded, so repeating it adds nothing and revives nothing.
func (m *Memory) Import(ctx context.Context, lines io.Reader) (Imported, error) {
	findings, err := m.parseFindings(lines)
	if err != nil {
		return Imported{}, fmt.Errorf("%w; nothing was imported", err)
	}
	var count Imported
	err = m.Write(ctx, func(d *Draft) error {
		stored, err := m.Index.Find(ctx, index.Query{Kinds: FindingKinds(), Ended: true})
		if err != nil {
			return err
		}
		key := func(r gitstore.Record) string {
			return strings.Join(append([]string{string(r.Kind), m.asStored(r.Text), m.asStored(r.Reason)}, r.Files...), "\x00")
		}
		known := map[string]bool{}
		for _, e := range stored {
			known[key(e.Record)] = true
		}
		for _, f := range findings {
			r := f.record(true) // it was not decided on whichever branch happens to be checked out
			if known[key(r)] {
				count.Known++
				continue
			}
			known[key(r)], r.Imported = true, true
			count.Added++
			if _, err := d.Add(r, false); err != nil {
				return err
			}
		}
		return nil
	})
	return count, err
}

// asStored returns a text as a shared record would hold it.
func (m *Memory) asStored(text string) string {
	return redact.Text(m.Repo.Portable(strings.TrimSpace(text)))
}

func (m *Memory) parseFindings(r io.Reader) ([]Finding, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxImportBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxImportBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxImportBytes>>20)
	}
	if data, err = plain.Decode(data); err != nil {
		return nil, err
	}
	var findings []Finding
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		f, err := m.parseFinding(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		findings = append(findings, f)
	}
	return findings, nil
}

func (m *Memory) parseFinding(line []byte) (Finding, error) {
	var fields struct {
		Kind, Text, Reason looseText
		Files              looseList
	}
	if err := json.Unmarshal(line, &fields); err != nil {
		return Finding{}, fmt.Errorf(`expected one object like {"kind": "decision", "text": "…"}: %w`, err)
	}
	f := Finding{Kind: gitstore.Kind(strings.ToLower(strings.TrimSpace(string(fields.Kind)))), Text: string(fields.Text), Reason: string(fields.Reason)}
	if !slices.Contains(FindingKinds(), f.Kind) {
		return f, fmt.Errorf("the kind %q is not one of decision, rejection and lesson", fields.Kind)
	}
	for _, file := range fields.Files {
		if name := strings.ReplaceAll(strings.TrimSpace(string(file)), `\`, "/"); name != "" {
			path, err := m.AnchorOfFile(m.Repo.Root(), name)
			if err != nil {
				return f, err
			}
			f.Files = append(f.Files, path)
		}
	}
	return f, f.check()
}

// looseText is a JSON string, or a number where one was meant.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) == nil || json.Unmarshal(data, (*json.Number)(t)) == nil {
		return nil
	}
	return errors.New(plain.Clip(string(data), 40) + " is not text")
}

// looseList is a JSON list of texts, or one text.
type looseList []looseText

func (l *looseList) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]looseText)(l))
	}
	*l = make(looseList, 1)
	return json.Unmarshal(data, &(*l)[0])
}
