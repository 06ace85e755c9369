package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/git-know/git-know/internal/agent"
)

// A transcript is one session's rows in the client's database. Its path is DATABASE#SESSION,
// and an offset in it is the time when a message was created, in milliseconds.
type transcript struct{ database, session string }

func transcriptAt(path string) transcript {
	at := strings.LastIndexByte(path, '#')
	return transcript{database: path[:max(0, at)], session: path[at+1:]}
}

func (t transcript) path() string { return t.database + "#" + t.session }

func subagentTranscript(sessionPath, sub string) string {
	return transcript{transcriptAt(sessionPath).database, sub}.path()
}

// withDatabase opens the client's database for reading only.
func withDatabase(path string, read func(*sql.DB) error) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?mode=ro&_pragma=busy_timeout(500)")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // it was only read
	return read(db)
}

// queryRow scans the first row of a query about the session. It returns fs.ErrNotExist if there is none.
func (t transcript) queryRow(query string, into ...any) error {
	err := withDatabase(t.database, func(db *sql.DB) error {
		return db.QueryRowContext(context.Background(), query, t.session).Scan(into...)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return fs.ErrNotExist
	}
	return err
}

// The client changes a message's rows until the reply is complete. So a transcript ends with its last complete reply.
const lastReply = `FROM message WHERE session_id = ?1 AND json_valid(data) AND data ->> '$.time.completed' IS NOT NULL`

const newestFirst = ` ORDER BY time_created DESC LIMIT 1`

func extent(path string) (agent.Extent, error) {
	var end, modified int64
	query := `SELECT coalesce((SELECT time_created ` + lastReply + newestFirst + `), 0), time_updated FROM session WHERE id = ?1`
	if err := transcriptAt(path).queryRow(query, &end, &modified); err != nil {
		return agent.Extent{}, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return agent.Extent{Size: end, Modified: time.UnixMilli(modified)}, nil
}

func usage(path string, _ bool, window int) agent.Usage {
	const usualWindow = 200_000 // until the first request says
	const tokens = `data ->> '$.tokens.input' + data ->> '$.tokens.cache.read' + data ->> '$.tokens.cache.write'`
	u := agent.Usage{Window: cmp.Or(window, usualWindow)}
	// A reply that was cut short counts nothing. With no reply at all, the tokens stay unknown.
	_ = transcriptAt(path).queryRow(`SELECT `+tokens+` `+lastReply+` AND `+tokens+` > 0`+newestFirst, &u.Tokens)
	return u
}

// sameReply is asked while the second call runs, so that one is of the newest reply.
func sameReply(ctx context.Context, path, firstCall, _ string) (same bool) {
	const query = `SELECT EXISTS (SELECT 1 FROM part WHERE json_valid(data) AND data ->> '$.callID' = ?2 AND message_id =
		(SELECT id FROM message WHERE session_id = ?1 AND json_valid(data) AND data ->> '$.role' = 'assistant'` + newestFirst + `))`
	t := transcriptAt(path)
	err := withDatabase(t.database, func(db *sql.DB) error { return db.QueryRowContext(ctx, query, t.session, firstCall).Scan(&same) })
	return err == nil && same
}

func findTranscripts([]string) (found []agent.Transcript, err error) {
	path, err := databasePath()
	if err != nil {
		return nil, err
	}
	err = withDatabase(path, func(db *sql.DB) error {
		rows, err := db.QueryContext(context.Background(), `SELECT id, directory, time_updated FROM session
			WHERE parent_id IS NULL AND EXISTS (SELECT 1 FROM message WHERE session_id = session.id) ORDER BY time_created`)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }() // Err reports what went wrong
		for rows.Next() {
			var session, dir string
			var modified int64
			if err := rows.Scan(&session, &dir, &modified); err != nil {
				return err
			}
			found = append(found, agent.Transcript{
				Session: session, Path: transcript{path, session}.path(), Modified: time.UnixMilli(modified), Dir: filepath.FromSlash(dir),
			})
		}
		return rows.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read OpenCode's sessions: %w; if they are not in %s, set OPENCODE_DB", err, path)
	}
	return found, nil
}

const directoryQuery = `SELECT directory FROM session WHERE id = ?1`

func resumeDir(session, _ string) (dir string, found bool) {
	path, err := databasePath()
	if err != nil || (transcript{path, session}).queryRow(directoryQuery, &dir) != nil {
		return "", false
	}
	return filepath.FromSlash(dir), true
}
