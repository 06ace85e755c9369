package hookfile

import (
	"bytes"
	"encoding/json"

	"github.com/tailscale/hujson"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

// JSONFile returns a file of our own that holds a value, which must be one that encodes.
func JSONFile(path string, value any) File {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // as its caller has promised
	return File{Path: path, Text: text.String()}
}

// ReadJSON returns what can be made of a client's settings file, which may have comments. The client itself reports a broken one.
func ReadJSON[T any](path string) (settings T) {
	data, _ := safefile.Read(path)
	data, _ = plain.Decode(data)
	data, _ = hujson.Standardize(data)
	_ = json.Unmarshal(data, &settings)
	return settings
}
