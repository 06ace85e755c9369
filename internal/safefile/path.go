package safefile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// SamePath reports whether two clean paths are one, typed in the same case or in another.
// It asks the file system only if they differ in nothing but case.
func SamePath(a, b string) bool {
	if a == b || !strings.EqualFold(a, b) {
		return a == b
	}
	first, errA := os.Lstat(a)
	second, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Spelling returns a relative path below root in the case that its directories list it in.
// What does not exist keeps the case that it was typed in.
func Spelling(root, path string) string {
	dir := root
	names := strings.Split(path, string(filepath.Separator))
	for i, name := range names {
		names[i] = listedAs(dir, name)
		dir = filepath.Join(dir, names[i])
	}
	return filepath.Join(names...)
}

func listedAs(dir, name string) string {
	open, err := os.Open(dir)
	if err != nil {
		return name
	}
	defer func() { _ = open.Close() }() // it was only read
	listed, _ := open.Readdirnames(0)   // what it could read is still good
	if slices.Contains(listed, name) {
		return name
	}
	for _, other := range listed {
		if strings.EqualFold(other, name) && SamePath(filepath.Join(dir, other), filepath.Join(dir, name)) {
			return other
		}
	}
	return name
}
