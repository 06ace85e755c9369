package mcp

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// answered returns what a wire writes when each call in the input gets an empty result.
func answered(t *testing.T, input string) string {
	var out bytes.Buffer
	connection, err := newWire(strings.NewReader(input), &out).Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var calls []jsonrpc.ID
	for {
		message, err := connection.Read(t.Context())
		if err != nil {
			break
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			calls = append(calls, request.ID)
		}
	}
	for _, id := range calls {
		if err := connection.Write(t.Context(), &jsonrpc.Response{ID: id, Result: json.RawMessage(`{}`)}); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

const (
	ping   = `{"jsonrpc":"2.0","id":9,"method":"ping"}`
	pong   = `{"jsonrpc":"2.0","id":9,"result":{}}`
	notice = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func TestWireReadsOnAfterABadLine(t *testing.T) {
	for line, refusal := range map[string]string{
		"":                                  "",
		" \r":                               "",
		"\ufeff" + notice + "\r":            "",
		"[" + notice + "," + notice + "]":   "",
		"npm warn something":                `-32700,"message":"the line is not JSON"},"id":null`,
		`{"jsonrpc":"2.0","id":1,`:          `-32700`,
		ping + ping:                         `-32700`,
		"[]":                                `-32600`,
		"42":                                `-32600`,
		"null":                              `-32600`,
		"[1]":                               `[{"error":{"code":-32600`,
		`{"id":"a","method":"ping"}`:        `"id":"a"`,
		strings.Repeat("x", maxLineBytes+9): "over the limit of 16 MiB",
	} {
		before, last := strings.CutSuffix(answered(t, line+"\n"+ping), pong+"\n")
		if !last || !strings.Contains(before, refusal) || (refusal == "") != (before == "") {
			t.Errorf("after %.60q it wrote %q; want %q and then the answer", line, before, refusal)
		}
	}
}

func TestWireAnswersABatchOnOneLine(t *testing.T) {
	got := answered(t, "["+ping+","+notice+`,{"jsonrpc":"2.0","id":"b","method":"ping"}]`+"\n")
	if want := "[" + pong + `,{"jsonrpc":"2.0","id":"b","result":{}}]` + "\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzWire(f *testing.F) {
	f.Add("[" + ping + "," + ping + ",3]\n" + notice + "\n{\"id\":{}}")
	f.Fuzz(func(t *testing.T, input string) {
		for line := range strings.Lines(answered(t, input)) {
			if !json.Valid([]byte(line)) {
				t.Errorf("it wrote %q", line)
			}
		}
	})
}

func TestPathOfARoot(t *testing.T) {
	roots := map[string]string{
		"file:///home/jo/my%20app": "/home/jo/my app", "file://localhost/srv": "/srv", "/srv/plain": "/srv/plain", "file://host/share": "",
	}
	if runtime.GOOS == "windows" {
		roots = map[string]string{"file:///c%3A/My%20App": "c:/My App", `C:\app`: "C:/app", "file://host/share/app": "//host/share/app"}
	}
	roots["https://example.com/app"], roots[""] = "", ""
	for uri, want := range roots {
		if got := pathOf(uri); got != filepath.FromSlash(want) {
			t.Errorf("%s is %q, want %q", uri, got, want)
		}
	}
}
