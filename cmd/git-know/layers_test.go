package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// TestImportsPointDown holds the code to the table of packages in docs/architecture.md.
func TestImportsPointDown(t *testing.T) {
	project := os.DirFS("../..")
	rows := rowsOfPackages(t, project)
	imports := importsOfPackages(t, project)
	for name := range rows {
		if imports[name] == nil {
			t.Errorf("%s is in the table, but is not a package of the binary", name)
		}
	}
	for name, imported := range imports {
		row, listed := rows[name]
		if !listed {
			t.Errorf("%s is missing from the table in docs/architecture.md", name)
			continue
		}
		for other, file := range imported {
			if rows[other] <= row {
				t.Errorf("%s imports %s, which is not in a lower row of the table", file, other)
			}
		}
	}
}

// rowsOfPackages numbers the packages in the table's first column by their row, from the top.
func rowsOfPackages(t *testing.T, project fs.FS) map[string]int {
	page, err := fs.ReadFile(project, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, found := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "\n| Packages |")
	if !found {
		t.Fatal("docs/architecture.md has no table whose first column is Packages")
	}
	table, _, _ = strings.Cut(table, "\n\n")
	quoted := regexp.MustCompile("`([^`]+)`")
	rows := map[string]int{}
	for row, line := range strings.Split(table, "\n") {
		firstCell, _, _ := strings.Cut(strings.TrimPrefix(line, "|"), "|")
		for _, match := range quoted.FindAllStringSubmatch(firstCell, -1) {
			rows[match[1]] = row
		}
	}
	return rows
}

// importsOfPackages maps each package to those of ours that it imports, and a file that does so.
// It reads the files of every platform, and leaves out tests and internal/dev.
func importsOfPackages(t *testing.T, project fs.FS) map[string]map[string]string {
	imports := map[string]map[string]string{}
	err := fs.WalkDir(project, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == "." {
			return err
		}
		if entry.IsDir() && (file == "internal/dev" || entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		if path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		source, err := fs.ReadFile(project, file)
		if err != nil {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		name := path.Dir(file)
		if imports[name] == nil {
			imports[name] = map[string]string{}
		}
		for _, spec := range parsed.Imports {
			if other, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePath); ours {
				imports[name][other] = file
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}
