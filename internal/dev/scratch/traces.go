package scratch

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// Traces lists the places below a directory that have a text, in any case: files, and repositories with such an object, reachable or not.
func Traces(f Failer, dir, text string) (places []string) {
	f.Helper()
	has := func(content []byte) bool { return bytes.Contains(bytes.ToLower(content), bytes.ToLower([]byte(text))) }
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		switch {
		case entry.IsDir() && filepath.Ext(path) == ".git":
			cmd := exec.Command("git", "--git-dir", path, "cat-file", "--batch-all-objects", "--batch")
			cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
			content, err = cmd.Output()
		case entry.Type().IsRegular():
			content, err = os.ReadFile(path)
		}
		if place, _ := filepath.Rel(dir, path); has(content) {
			places = append(places, filepath.ToSlash(place))
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	return places
}
