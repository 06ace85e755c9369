//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// chatWire is OpenAI's Chat Completions API.
var chatWire = wire{path: "/v1/chat/completions", read: readChat, answer: answerChat}

func readChat(r *http.Request) (request, error) {
	var body struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content json.RawMessage
			Calls   json.RawMessage `json:"tool_calls"`
		}
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	sent := request{model: body.Model, hasTools: len(body.Tools) > 0}
	for _, message := range body.Messages {
		sent.add(message.Role, message.Content)
		sent.text += flatten(message.Calls)
	}
	return sent, err
}

func answerChat(w http.ResponseWriter, sent request, next reply) {
	delta, finish := object{"role": "assistant", "content": next.text}, "stop"
	if next.tool != "" {
		function := object{"name": next.tool, "arguments": string(next.input)}
		call := object{"index": 0, "id": fmt.Sprint("call_", sent.serial), "type": "function", "function": function}
		delta, finish = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	streamEvents(w, object{
		"id": fmt.Sprint("chat_", sent.serial), "object": "chat.completion.chunk", "created": 1, "model": sent.model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": next.tokens, "completion_tokens": 10, "total_tokens": next.tokens + 10},
	})
	fmt.Fprintf(w, "data: [DONE]\n\n")
}
