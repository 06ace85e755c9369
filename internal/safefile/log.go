package safefile

import "os"

// AppendLog is Append for a file that must not grow for ever. Once it is over
// limit bytes it becomes path.old, in place of the one before.
func AppendLog(path string, data []byte, limit int64) error {
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		_ = os.Rename(path, path+".old") // a parallel hook may just have done it
	}
	return Append(path, data)
}
