package llm

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/safefile"
)

func TestArgumentsForABatchFile(t *testing.T) {
	dir := t.TempDir()
	const description = "100% of <this> & (that) | more!"
	args, err := forBatch(dir, Request{System: "One.\nTwo.", Schema: []byte("{\n  \"description\": \"" + description + "\"\n}\n")})
	if err != nil || strings.ContainsAny(strings.Join(args, " "), "\n&|<>^%!()") {
		t.Fatalf("cmd would change %q (%v)", args, err)
	}
	if !safefile.Holds(filepath.Join(dir, args[1]), []byte("One.\nTwo.")) {
		t.Error("the system prompt is not whole in its file")
	}
	var schema struct{ Description string }
	if err := json.Unmarshal([]byte(args[3]), &schema); err != nil || schema.Description != description {
		t.Errorf("the schema has changed: %s", args[3])
	}
}
