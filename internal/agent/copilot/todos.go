package copilot

// The agent keeps its to-dos with SQL, in a database beside the transcript.

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/git-know/git-know/internal/agent"
)

func changesTodos(query string) bool {
	query = strings.ToLower(query)
	writes := strings.Contains(query, "insert") || strings.Contains(query, "update") || strings.Contains(query, "delete")
	return writes && strings.Contains(query, "todos")
}

// readTodos returns the list as it is now.
func readTodos(transcript string) (todos []agent.Todo, err error) {
	const query = `SELECT coalesce(id, ''), title, coalesce(status, '') FROM todos ORDER BY rowid LIMIT 500`
	path := url.URL{Path: filepath.ToSlash(filepath.Join(filepath.Dir(transcript), "session.db"))}
	db, err := sql.Open("sqlite", "file:"+path.EscapedPath()+"?mode=ro&_pragma=busy_timeout(200)")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	rows, err := db.QueryContext(context.Background(), query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var todo agent.Todo
		if err := rows.Scan(&todo.ID, &todo.Text, &todo.Status); err != nil {
			return nil, err
		}
		todo.Status = commonStatus(todo.Status)
		todos = append(todos, todo)
	}
	return todos, rows.Err()
}

func commonStatus(status string) string {
	switch status {
	case "done":
		return "completed"
	case "in_progress":
		return status
	}
	return "pending" // a blocked one too
}
