package safefile

import (
	"errors"
	"io/fs"
	"os"
)

// Overwrite replaces a private file's content in place, at a tenth of the cost
// of Write. It is for a file that changes at every hook call, and whose readers
// either hold its lock or can do without it.
func Overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return Write(path, data, Private)
	} else if err != nil {
		return err
	}
	// Emptying it first would make ext4 flush it.
	_, err = file.Write(data)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Close())
}

// AppendLog is Append for a file that must not grow for ever. Once it is over
// limit bytes it becomes path.old, in place of the one before.
func AppendLog(path string, data []byte, limit int64) error {
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		_ = os.Rename(path, path+".old") // a parallel hook may just have done it
	}
	return Append(path, data)
}
