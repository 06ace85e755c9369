//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// responsesWire is OpenAI's Responses API. Its tools take free text, so a call's input is not JSON.
var responsesWire = wire{path: "/v1/responses", read: readResponses, answer: answerResponses}

func readResponses(r *http.Request) (request, error) {
	var body struct {
		Instructions string
		Tools        []json.RawMessage
		Input        []struct {
			Type, Role             string
			Tools                  []json.RawMessage
			Content, Input, Output json.RawMessage
		}
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	sent := request{text: body.Instructions + "\n", hasTools: len(body.Tools) > 0}
	for _, item := range body.Input {
		sent.hasTools = sent.hasTools || len(item.Tools) > 0
		sent.add(item.Role, item.Content)
		sent.text += flatten(item.Input) + flatten(item.Output)
		sent.opaque = item.Type == "compaction_trigger"
	}
	return sent, err
}

func answerResponses(w http.ResponseWriter, sent request, next reply) {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": next.text}}}
	switch {
	case sent.opaque:
		item = object{"type": "compaction", "encrypted_content": "b3BhcXVl"}
	case next.tool != "":
		item = object{"type": "custom_tool_call", "call_id": fmt.Sprint("call_", sent.serial), "name": next.tool, "input": string(next.input)}
	}
	id := fmt.Sprint("resp_", sent.serial)
	usage := object{"input_tokens": next.tokens, "output_tokens": 10, "total_tokens": next.tokens + 10}
	streamEvents(w,
		object{"type": "response.created", "response": object{"id": id}},
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": id, "output": []object{item}, "usage": usage}})
}
