//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// messagesWire is Anthropic's Messages API.
var messagesWire = wire{path: "/v1/messages", read: readMessages, answer: answerMessages}

type messagesBody struct {
	Model    string
	System   json.RawMessage
	Tools    []json.RawMessage
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
}

func readMessages(r *http.Request) (request, error) {
	var body messagesBody
	err := json.NewDecoder(r.Body).Decode(&body)
	sent := request{text: flatten(body.System), model: body.Model, hasTools: len(body.Tools) > 0}
	sent.subagent = r.Header.Get("x-claude-code-agent-id") != ""
	for _, message := range body.Messages {
		sent.add(message.Role, message.Content)
	}
	return sent, err
}

func answerMessages(w http.ResponseWriter, sent request, next reply) {
	usage := object{"input_tokens": next.tokens, "output_tokens": 10}
	message := object{"id": fmt.Sprintf("msg_%024d", sent.serial), "type": "message", "role": "assistant", "model": sent.model, "content": []any{}, "usage": usage}
	streamEvents(w, object{"type": "message_start", "message": message})
	stop := "end_turn"
	for i, part := range append([]reply{next}, next.also...) {
		block := object{"type": "text", "text": ""}
		delta := object{"type": "text_delta", "text": part.text}
		if part.tool != "" {
			block = object{"type": "tool_use", "id": fmt.Sprintf("toolu_%022d%02d", sent.serial, i), "name": part.tool, "input": object{}}
			delta = object{"type": "input_json_delta", "partial_json": string(part.input)}
			stop = "tool_use"
		}
		streamEvents(w,
			object{"type": "content_block_start", "index": i, "content_block": block},
			object{"type": "content_block_delta", "index": i, "delta": delta},
			object{"type": "content_block_stop", "index": i})
	}
	streamEvents(w,
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}
