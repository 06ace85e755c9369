package memory

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

const (
	maxImportBytes = 128 << 20
	chunkSize      = 2000 // records in memory, when there may be any number
)

// Imported counts the lines of an import.
type Imported struct {
	Added int `json:"imported"`
	Known int `json:"duplicates"`

	LeftOut int `json:"-"` // of a listing: what is not in force, is of another kind, or has been erased
	Rules   int `json:"-"` // among those that were added
}

// An importLine is one record of a file.
type importLine struct {
	kind         gitstore.Kind // "" if it is left out
	text, reason string
	files        []string
	private      bool
	listed       *listing // nil unless `log --json` printed it
}

// An importing knows what is stored, by a hash of its content.
type importing struct {
	*Memory
	stored    map[[sha256.Size]byte]string // the short id of each
	erased    map[gitstore.ID]bool
	decisions map[string]string // the short ids here of a listing's decisions, by those that it gives
	Imported
}

// Import loads records from JSON lines, or from what `log --json` prints. One bad record stops it all.
// It leaves out those that were ever recorded, so repeating it adds nothing and revives nothing.
func (m *Memory) Import(ctx context.Context, file *bufio.Reader) (Imported, error) {
	// All is checked before any is stored, and the usual collector would double what that holds.
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	lines, err := m.parseImport(file)
	if err != nil {
		return Imported{}, fmt.Errorf("%w; nothing was imported", err)
	}
	// Decisions come before the rejections that name them.
	slices.SortStableFunc(lines, func(a, b importLine) int { return a.turn() - b.turn() })
	im := importing{Memory: m, decisions: map[string]string{}}
	for some := range slices.Chunk(lines, chunkSize) {
		if err := m.Write(ctx, func(d *Draft) error { return im.addAll(ctx, d, some) }); err != nil {
			return im.Imported, err
		}
		clear(some)
	}
	return im.Imported, nil
}

func (l importLine) turn() int {
	if l.listed != nil && l.kind == gitstore.Decision {
		return 0
	}
	return 1
}

func (im *importing) readStored(ctx context.Context) error {
	im.stored, im.erased = map[[sha256.Size]byte]string{}, map[gitstore.ID]bool{}
	erased, err := im.Index.Erased(ctx)
	if err != nil {
		return err
	}
	for _, e := range erased {
		im.erased[e.ID] = true
	}
	kinds := slices.DeleteFunc(StatementKinds(), func(kind gitstore.Kind) bool { return !isPortable(kind) })
	ids, err := im.Index.FindIDs(ctx, index.Query{Kinds: kinds, Ended: true})
	for some := range slices.Chunk(ids, chunkSize) {
		entries, err := im.Index.Find(ctx, index.Query{IDs: some, Ended: true})
		if err != nil {
			return err
		}
		for _, e := range entries {
			im.stored[im.keyOf(e.Record)] = e.ID.Short()
		}
	}
	return err
}

func (im *importing) keyOf(r gitstore.Record) [sha256.Size]byte {
	content := append([]string{string(r.Kind), im.asStored(r.Text), im.asStored(r.Reason)}, r.Files...)
	return sha256.Sum256([]byte(strings.Join(content, "\x00")))
}

func (im *importing) addAll(ctx context.Context, d *Draft, lines []importLine) error {
	if im.stored == nil {
		if err := im.readStored(ctx); err != nil {
			return err
		}
	}
	var inDoubt []gitstore.Record
	for _, line := range lines {
		r, wanted := im.recordOf(line)
		if !wanted {
			im.LeftOut++
			continue
		}
		key := im.keyOf(r)
		if _, known := im.stored[key]; known {
			im.Known++
		} else {
			added, err := im.add(d, r, line)
			if err != nil {
				return err
			}
			im.stored[key] = added.ID.Short()
			if line.listed != nil && d.needsMark(added, line.listed) {
				inDoubt = append(inDoubt, added)
			}
		}
		if line.listed != nil && r.Kind == gitstore.Decision {
			im.decisions[line.listed.ID.Short()] = im.stored[key]
		}
	}
	return d.MarkFetched(inDoubt)
}

func (im *importing) recordOf(line importLine) (r gitstore.Record, wanted bool) {
	f := Finding{Kind: line.kind, Text: line.text, Reason: line.reason, Files: line.files}
	if why, lostTo := index.SplitReason(f.Reason); im.decisions[lostTo] != "" {
		f.Reason = index.ReasonLostTo(why, im.decisions[lostTo])
	}
	r = f.record(true) // it was not decided on whichever branch happens to be checked out
	r.Imported = true
	_, hasErasedText := r.Without(erased.Load(im.Repo.StateDir()))
	return r, line.kind != "" && !hasErasedText && (line.listed == nil || !im.erased[line.listed.ID])
}

func (im *importing) add(d *Draft, r gitstore.Record, line importLine) (gitstore.Record, error) {
	im.Added++
	if r.Kind == gitstore.Rule {
		im.Rules++
	}
	if line.listed == nil {
		return d.Add(r, line.private)
	}
	r, err := d.sealListed(r, line)
	if err == nil {
		d.addArrived(r, line.private)
	}
	return r, err
}

// asStored returns a text as a shared record would hold it.
func (m *Memory) asStored(text string) string {
	return redact.Text(m.Repo.Portable(strings.TrimSpace(text)))
}

func (m *Memory) parseImport(file *bufio.Reader) ([]importLine, error) {
	if start, _ := file.Peek(1); string(start) == "[" {
		return m.parseList(file)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxImportBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxImportBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxImportBytes>>20)
	}
	if data, err = plain.Decode(data); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) { // as PowerShell saves it
		return m.parseList(bytes.NewReader(data))
	}
	var lines []importLine
	number := 0
	for object := range bytes.Lines(data) {
		if number++; len(bytes.TrimSpace(object)) == 0 {
			continue
		}
		line, err := m.parseLine(object)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func (m *Memory) parseLine(object []byte) (importLine, error) {
	var fields struct {
		Kind, Text, Reason looseText
		Files              looseList
		Private            any
		InForce            any `json:"in_force"` // which only a listing has
	}
	if err := json.Unmarshal(object, &fields); err != nil {
		return importLine{}, fmt.Errorf(`expected one object like {"kind": "decision", "text": "…"}: %w`, err)
	}
	line := importLine{text: string(fields.Text), reason: string(fields.Reason), private: fields.Private == true || fields.Private == "true"}
	line.kind = gitstore.Kind(strings.ToLower(strings.TrimSpace(string(fields.Kind))))
	if fields.InForce != nil {
		line.listed = &listing{}
		if err := json.Unmarshal(object, line.listed); err != nil {
			return line, fmt.Errorf("it is not as `git know log --json` prints a record: %w", err)
		}
		if !line.listed.InForce || !isPortable(line.kind) {
			return importLine{}, nil
		}
	} else if !slices.Contains(FindingKinds(), line.kind) {
		return line, fmt.Errorf("the kind %q is not one of decision, rejection and lesson", fields.Kind)
	}
	for _, file := range fields.Files {
		if name := strings.ReplaceAll(strings.TrimSpace(string(file)), `\`, "/"); name != "" {
			path, err := m.AnchorOfFile(m.Repo.Root(), name)
			if err != nil {
				return line, err
			}
			line.files = append(line.files, path)
		}
	}
	return line, Finding{Kind: line.kind, Text: line.text, Reason: line.reason, Files: line.files}.check()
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
