package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// sqlite DATABASE FILE runs a file of SQL, in which /home/dev/project stands for the current directory.
func sqliteCmd(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	db, err := sql.Open("sqlite", path)
	ts.Check(err)
	_, err = db.Exec(strings.ReplaceAll(ts.ReadFile(args[1]), "/home/dev/project", filepath.ToSlash(ts.MkAbs("."))))
	ts.Check(err)
	ts.Check(db.Close())
}
