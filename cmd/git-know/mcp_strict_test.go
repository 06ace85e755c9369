package main

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func TestMCPSchemasAndNulls(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("init")
	c := connectMCP(t, w, ".")
	listed, err := c.ListTools(t.Context(), nil)
	w.Check(err)
	schemas, err := json.Marshal(listed.Tools)
	w.Check(err)
	if text := string(schemas); strings.Contains(text, `"type":[`) || !strings.Contains(text, `"type":"array"`) {
		t.Errorf("each field should have one type:\n%s", schemas)
	}
	c.says("record", `{"kind": "lesson", "text": "Nulls pass", "reason": null, "files": null, "private" : null }`, "Nulls pass")
	c.says("search", `{"words": "nulls", "limit": null, "repository": null}`, "Nulls pass")
	c.says("show", `null`)
	c.refuses("record", `{"kind": "lesson", "text": null}`, "text")
}

//nolint:staticcheck // roots are deprecated, and still sent
func TestMCPFindsTheRepositoryByTheClientsRoots(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"2025-06-18", "2026-07-28"} {
		w := scratch.New(t, t.TempDir(), program(t))
		w.Know("init")
		w.Know("decide", "Amounts are cents")
		folder := filepath.Join(w.Root, "my work")
		web := filepath.Join(folder, "web")
		w.Git("init", "-q", web)
		w.Know("init", web)
		uri := func(dir string) string { return (&url.URL{Scheme: "file", Path: dir}).String() }

		client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
		client.AddRoots(&sdk.Root{URI: uri(w.Repo)})
		c := connectMCPAs(t, w, client, protocol, w.Home)
		c.says("search", `{"words": "cents"}`, "Amounts are cents")

		client.AddRoots(&sdk.Root{URI: uri(folder)})
		c.refuses("record", `{"kind": "lesson", "text": "Lost"}`, `"repository" set to one of`)
		c.refuses("show", `{"repository": "nowhere"}`, web)
		c.says("record", `{"kind": "lesson", "text": "Pages are static", "repository": "web"}`)
		c.says("search", `{"words": "static", "repository": "`+web+`"}`, "Pages are static")
		c.says("search", `{"words": "static", "repository": "billing"}`, "Nothing matches")

		// A repository that the server was started in comes before the roots.
		connectMCPAs(t, w, client, protocol, ".").says("search", `{"words": "cents"}`, "Amounts are cents")
	}
}

func TestMCPRecordsNameTheClient(t *testing.T) {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	cursor := sdk.NewClient(&sdk.Implementation{Name: "cursor-vscode"}, nil)
	connectMCPAs(t, w, cursor, "", ".", "CLAUDECODE=1").says("record", `{"kind": "lesson", "text": "Tests need the cache"}`)
	if log := w.Know("log", "--kind", "lesson", "--json"); !strings.Contains(log, `"agent": "cursor"`) {
		t.Errorf("the record is not Cursor's:\n%s", log)
	}
}
