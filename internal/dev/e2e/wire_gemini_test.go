//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// geminiWire is Google's generateContent and streamGenerateContent.
var geminiWire = wire{path: "enerateContent", read: readGemini, answer: answerGemini}

func readGemini(r *http.Request) (request, error) {
	var body struct {
		SystemInstruction json.RawMessage
		Tools             []struct{ FunctionDeclarations []json.RawMessage }
		Contents          []struct {
			Role  string
			Parts json.RawMessage
		}
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	sent := request{text: flatten(body.SystemInstruction), whole: strings.HasSuffix(r.URL.Path, ":generateContent")}
	sent.hasTools = len(body.Tools) > 0 && len(body.Tools[0].FunctionDeclarations) > 0
	for _, content := range body.Contents {
		sent.add(content.Role, content.Parts)
	}
	return sent, err
}

func answerGemini(w http.ResponseWriter, sent request, next reply) {
	part := object{"text": next.text}
	if next.tool != "" {
		part = object{"functionCall": object{"name": next.tool, "args": next.input}}
	}
	answer := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": next.tokens, "candidatesTokenCount": 10, "totalTokenCount": next.tokens + 10},
	}
	if !sent.whole {
		streamEvents(w, answer)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "%s", encode(answer))
}
