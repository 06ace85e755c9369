// Package safefile writes and locks files that parallel hooks share, so that a
// reader or a crash never meets half of one.
package safefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Modes for new files.
const (
	Public  fs.FileMode = 0o644
	Private fs.FileMode = 0o600
)

// Write replaces the file at path in one step, and creates its directory. It
// writes through a symbolic link, keeps the mode of an existing file, and
// leaves a file alone that already holds data.
func Write(path string, data []byte, mode fs.FileMode) error {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if info.Size() == int64(len(data)) && Holds(path, data) {
			return nil
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".know-tmp-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(mode), temp.Close()); err == nil {
		err = Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}

// Holds reports whether the file at path has exactly this content.
func Holds(path string, data []byte) bool {
	current, err := readFile(path)
	return err == nil && bytes.Equal(current, data)
}

// Read returns the content of a file, and nothing for one that does not exist.
func Read(path string) ([]byte, error) {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Append adds data to the end of a private file in a single write, which
// parallel processes do not interleave.
func Append(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, Private)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// Remove deletes a file if there is one.
func Remove(path string) error {
	err := whenFree(isInUse, func() error { return os.Remove(path) })
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Load reads a JSON state file. A file that is missing or damaged counts as
// absent: every such file only saves work or refines an answer.
func Load[T any](path string) (state T, found bool) {
	data, err := readFile(path)
	if err != nil || json.Unmarshal(data, &state) != nil {
		var zero T
		return zero, false
	}
	return state, true
}

// Save writes a private JSON state file.
func Save[T any](path string, state T) error {
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'), Private)
}
