package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/git-know/git-know/internal/httpjson"
)

// A completion is a server's reply to a chat request.
type completion struct {
	Choices []struct {
		Message struct {
			Content          content
			ReasoningContent content `json:"reasoning_content"` // llama.cpp, LM Studio
			Reasoning        content // Ollama, vLLM
			Refusal          string
		}
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		PromptTokens     int     `json:"prompt_tokens"`
		CompletionTokens int     `json:"completion_tokens"`
		Cost             float64 // routers give it; most servers do not
	}
	Error struct{ Message string }
}

// A content is a message's text. Servers give a string, a list of parts, or the answer's object itself.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []json.RawMessage
	switch {
	case data[0] == '{':
		*c = content(data)
	case json.Unmarshal(data, &parts) == nil:
		var whole strings.Builder
		for _, part := range parts {
			whole.WriteString(textOfPart(part))
		}
		*c = content(whole.String())
	default:
		_ = json.Unmarshal(data, (*string)(c)) // a number is no answer, which is reported later
	}
	return nil
}

// textOfPart returns nothing for the model's thoughts.
func textOfPart(data json.RawMessage) string {
	var part struct{ Type, Text string }
	if json.Unmarshal(data, &part.Text) != nil {
		_ = json.Unmarshal(data, &part) // it then has no text
	}
	if part.Type == "thinking" || strings.HasPrefix(part.Type, "reasoning") {
		return ""
	}
	return part.Text
}

// completionIn returns a completion that has a choice, or an error in the server's words.
func completionIn(r httpjson.Response) (c completion, err error) {
	_ = json.Unmarshal(r.Body, &c) // what does not fit is reported below
	message := cmp.Or(c.Error.Message, string(r.Body), http.StatusText(r.Status))
	switch {
	case r.Status != http.StatusOK:
		return c, statusError(r.Status, message, "put the endpoint's key in "+KeyVariable)
	case len(c.Choices) > 0:
		return c, nil
	case saysTooLong().MatchString(c.Error.Message): // a router has sent its status before it knew
		return c, fmt.Errorf("%w: %s", ErrTooLong, httpjson.Brief(message))
	}
	return c, fmt.Errorf("the reply is not a chat completion: %q; check know.model", httpjson.Brief(message))
}

// answer returns the text that should hold an object of the schema.
func (c completion) answer(schema json.RawMessage) (string, error) {
	choice := c.Choices[0]
	message := choice.Message
	cutOff := choice.FinishReason == "length" || choice.FinishReason == "model_length"
	switch {
	case cutOff && c.Usage.CompletionTokens > c.Usage.PromptTokens: // a small model repeats itself, whatever room it has
		return "", fmt.Errorf("%w: it ran on for %d tokens, and was cut off", ErrBadReply, c.Usage.CompletionTokens)
	case cutOff:
		return "", cutOffError{}
	case strings.TrimSpace(string(message.Content)) != "":
		return string(message.Content), nil
	case message.Refusal != "":
		return "", fmt.Errorf("%w: it refused: %q", ErrBadReply, httpjson.Brief(message.Refusal))
	}
	// A server that enforces the schema from the first token takes a reasoning model's answer for its thoughts.
	return lastAnswerIn(string(cmp.Or(message.ReasoningContent, message.Reasoning)), schema), nil
}

// lastAnswerIn passes over the drafts in a model's thoughts. With no answer it returns them whole.
func lastAnswerIn(thoughts string, schema json.RawMessage) string {
	last := thoughts
	for {
		object, err := objectIn(thoughts, schema)
		if err != nil {
			return last
		}
		last = string(object)
		_, thoughts, _ = strings.Cut(thoughts, last)
	}
}
