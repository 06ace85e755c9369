package opencode

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// partsQuery returns the parts of a session's messages from an offset to its end. A part that is too long has no data.
// The data of a user's message holds the diffs of its whole turn, so only what is needed is taken from it.
const partsQuery = `
	SELECT m.time_created, m.id, p.time_updated, iif(octet_length(p.data) <= ?3, p.data, ''), m.role, m.is_summary
	FROM (SELECT id, time_created, coalesce(data ->> '$.role', '') AS role, json_type(data, '$.summary') IS 'true' AS is_summary
		FROM message WHERE session_id = ?1 AND time_created > ?2 AND json_valid(data)
		AND time_created <= (SELECT time_created ` + lastReply + newestFirst + `) ORDER BY time_created, id LIMIT -1) AS m
	LEFT JOIN part AS p ON p.message_id = m.id
	ORDER BY m.time_created, m.id, p.id`

// A message is the user's, or one reply of the model's.
type message struct {
	id, role  string
	created   int64
	isSummary bool
	parts     []part
}

type part struct {
	toolPart
	Type, Text         string
	Synthetic, Ignored bool // the client or a plugin wrote it; the model is not shown it

	Time struct{ End int64 } // of a text

	updated int64
}

// ended prefers the part's own time to its row's, which changes when the client prunes an old output.
func (p part) ended() time.Time {
	return time.UnixMilli(cmp.Or(p.Time.End, p.State.Time.End, p.updated))
}

func readTranscript(ctx context.Context, cursor *agent.Cursor, wanted agent.Wanted) iter.Seq2[agent.Entry, error] {
	return func(yield func(agent.Entry, error) bool) {
		t := transcriptAt(cursor.Path)
		r := reader{cursor: cursor, wanted: wanted, yield: yield}
		err := withDatabase(t.database, func(db *sql.DB) error { return r.read(ctx, db, t.session) })
		if ctx.Err() != nil && err != nil {
			yield(agent.Entry{}, ctx.Err())
		} else if err != nil {
			yield(agent.Entry{}, &fs.PathError{Op: "read", Path: cursor.Path, Err: err})
		}
	}
}

type reader struct {
	cursor *agent.Cursor
	wanted agent.Wanted
	yield  func(agent.Entry, error) bool

	dir       string
	lastWords string // what the agent said last, unless it has called a tool since
}

func (r *reader) read(ctx context.Context, db *sql.DB, session string) error {
	if err := db.QueryRowContext(ctx, directoryQuery, session).Scan(&r.dir); err != nil {
		return err
	}
	r.dir = filepath.FromSlash(r.dir)
	if err := db.QueryRowContext(ctx, lastWordsQuery, session, r.cursor.Offset).Scan(&r.lastWords); err != nil {
		return err
	}
	rows, err := db.QueryContext(ctx, partsQuery, session, r.cursor.Offset, jsonl.MaxLine)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports what went wrong

	var current message
	for rows.Next() {
		var m message
		var updated sql.NullInt64 // null for a message with no parts
		var data []byte
		if err := rows.Scan(&m.created, &m.id, &updated, &data, &m.role, &m.isSummary); err != nil {
			return err
		}
		if m.id != current.id {
			if !r.finish(current) {
				return nil
			}
			current = m
		}
		p := part{updated: updated.Int64}
		if jsonl.Unmarshal(data, &p) == nil {
			current.parts = append(current.parts, p)
		} else if updated.Valid && m.role != "user" { // whose long parts are attachments
			r.cursor.Unread++
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	r.finish(current)
	return nil
}

// lastWordsQuery returns the last text of the message at an offset.
const lastWordsQuery = `SELECT coalesce((SELECT p.data ->> '$.text' FROM message AS m JOIN part AS p ON p.message_id = m.id
	WHERE m.session_id = ?1 AND m.time_created = ?2 AND json_valid(p.data) AND p.data ->> '$.type' = 'text' ORDER BY p.id DESC LIMIT 1), '')`

// finish moves the cursor past a message, and yields its entries. It reports whether more are wanted.
func (r *reader) finish(m message) bool {
	r.cursor.Offset = max(r.cursor.Offset, m.created)
	var entries []agent.Entry
	switch m.role {
	case "user":
		entries = r.request(m)
	case "assistant":
		entries = r.reply(m)
	}
	for _, e := range entries {
		e.Dir = r.dir
		e.End = r.cursor.Offset
		if !r.yield(e, nil) {
			return false
		}
	}
	return true
}

func (r *reader) request(m message) []agent.Entry {
	var typed []string
	for _, p := range m.parts {
		if p.isSaid() {
			typed = append(typed, p.Text)
		}
	}
	text := strings.TrimSpace(strings.Join(typed, "\n"))
	if text == "" {
		return nil
	}
	before := r.lastWords
	r.lastWords = ""
	// A fork gives its copies new ids, and keeps their times.
	digest := sha256.Sum256([]byte(text))
	id := fmt.Sprintf("%d-%x", m.created, digest[:4])
	return []agent.Entry{{ID: id, Time: time.UnixMilli(m.created), Message: &agent.Message{Text: text, Before: func() string { return before }}}}
}

func (p part) isSaid() bool {
	return p.Type == "text" && !p.Synthetic && !p.Ignored && strings.TrimSpace(p.Text) != ""
}

func (r *reader) reply(m message) (entries []agent.Entry) {
	for _, p := range m.parts {
		if e, ok := r.entryOf(p, m.isSummary); ok {
			e.Time = p.ended()
			entries = append(entries, e)
		}
	}
	return entries
}

// rejection starts the error of a call that the user turned down with words of their own.
const rejection = "The user rejected permission to use this specific tool call with the following feedback:"

func (r *reader) entryOf(p part, isSummary bool) (e agent.Entry, ok bool) {
	switch {
	case p.isSaid() && isSummary:
		return agent.Entry{Summary: strings.TrimSpace(p.Text)}, r.wanted.Replies
	case p.isSaid():
		r.lastWords = strings.TrimSpace(p.Text)
		return agent.Entry{Reply: r.lastWords}, r.wanted.Replies
	case p.Type != "tool":
		return e, false
	}
	r.lastWords = ""
	call, ran := p.finishedCall(r.dir)
	call.Time = p.ended()
	if _, words, rejected := strings.Cut(p.State.Error, rejection); rejected {
		return agent.Entry{Message: &agent.Message{Text: strings.TrimSpace(words), Rejected: &call}}, true
	}
	return agent.Entry{Call: &call}, ran && !r.cursor.SkipCalls
}
