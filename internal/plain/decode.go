package plain

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ByteOrderMark starts UTF-8 files that some Windows editors save.
const ByteOrderMark = "\xef\xbb\xbf"

// ErrNotText is for a file with a NUL near its start, which is how git knows a binary file, too.
var ErrNotText = errors.New("it has NUL bytes, so it is UTF-16 with no byte-order mark, or not text; save it as UTF-8")

// Decode returns a file's content as UTF-8 with LF line ends. A byte-order mark
// says what the file is, and without one it must be UTF-8. If a line is not, the
// error names it, and the content is returned too, for a caller that needs only its ASCII.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decoding it: %w", err)
	}
	if bytes.IndexByte(text[:min(len(text), 8000)], 0) >= 0 {
		return nil, ErrNotText
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return text, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", number)
		}
	}
	return text, nil
}

// ReadFile returns the bytes of a regular file of at most limit bytes. It never opens a pipe, which could block.
func ReadFile(files fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is over the limit of %d KiB", limit>>10)
	}
	return fs.ReadFile(files, name)
}

// ReadText is ReadFile and then Decode. With an error it returns no text.
func ReadText(files fs.FS, name string, limit int64) (string, error) {
	data, err := ReadFile(files, name, limit)
	if err != nil {
		return "", err
	}
	text, err := Decode(data)
	if err != nil {
		return "", err
	}
	return string(text), nil
}
