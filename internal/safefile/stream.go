package safefile

import (
	"errors"
	"os"
	"path/filepath"
)

// Stream is Write for a private file of any size, which is on disk when it returns.
// What a kill leaves is named PATH.partial, and the next call removes it.
func Stream(path string, fill func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	partial := path + ".partial"
	if err := Remove(partial); err != nil {
		return err
	}
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, Private)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = Rename(partial, path)
	}
	if err != nil {
		return errors.Join(err, Remove(partial))
	}
	return nil
}
