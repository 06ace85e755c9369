package knowledge

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/settings"
)

// Each task has its instructions in NAME.md, and the schema of its answer in NAME.json.
//
//go:embed prompts
var prompts embed.FS

// ErrNoModel means that something needs a model, and there is none to call.
var ErrNoModel = errors.New("this needs a model: put Claude Code's `claude` on PATH, or name an OpenAI-compatible " +
	"server with `git config know.model http://localhost:11434/v1`")

// errOutOfTime stops the worker between calls, and not in the middle of one that would be paid for again.
var errOutOfTime = errors.New("too little time is left for another call")

// model returns the model that this mode may call, or nil.
func (b *Base) model() (*llm.Model, error) {
	config, err := b.m.Config()
	setting := settings.Model.Text(config)
	mayCall := b.mode == Typed || (b.mode == Background && settings.Distill.On(config))
	if err != nil || !mayCall || strings.EqualFold(setting, "none") {
		return nil, err
	}
	seconds, err := settings.ModelTimeout.Read(config)
	if err != nil {
		return nil, err
	}
	name := settings.ModelName.Text(config)
	timeout := time.Duration(seconds) * time.Second
	if setting != "" && !strings.EqualFold(setting, "claude") {
		model, err := llm.Endpoint(setting, name, os.Getenv(llm.KeyVariable), timeout)
		if err != nil {
			return nil, fmt.Errorf("know.model is %q, but must be claude, none, or an address such as http://localhost:11434/v1; know.modelName names the model", setting)
		}
		return model, nil
	}
	model, err := llm.Claude(name, timeout)
	switch {
	case err == nil:
		return model, nil
	case setting == "" && b.mode == Typed:
		return nil, nil
	}
	return nil, fmt.Errorf("%w; install Claude Code, or set know.model to a server's address or to none", err)
}

// requireModel is model for work that cannot do without one.
func (b *Base) requireModel() (*llm.Model, error) {
	model, err := b.model()
	if model == nil && err == nil {
		return nil, ErrNoModel
	}
	return model, err
}

// CheckModel makes one small call, with nothing of the repository's in it, and
// names the model that answered. With no model it returns "" and no error.
func (b *Base) CheckModel(ctx context.Context) (name string, err error) {
	model, err := b.model()
	if model == nil {
		return "", err
	}
	_, err = ask[struct{}](ctx, b, model, "check", "Are you there?")
	return model.Name, errors.Join(err, b.bill(ctx))
}

// ask makes one call within the day's caps. Its receipt goes into the next write.
func ask[Answer any](ctx context.Context, b *Base, model *llm.Model, task, prompt string) (answer Answer, err error) {
	req := llm.Request{Prompt: prompt}
	if req.System, req.Schema, err = instructions(task); err != nil {
		return answer, err
	}
	if req.MaxDollars, err = b.allowance(ctx); err != nil {
		return answer, err
	}
	if deadline, ok := ctx.Deadline(); ok && b.mode == Background && time.Until(deadline) < min(model.Timeout, 10*time.Minute) {
		return answer, errOutOfTime
	}
	reply, err := model.Ask(ctx, req)
	if err == nil {
		if err = json.Unmarshal(reply.JSON, &answer); err != nil {
			err = fmt.Errorf("%s: %w: %w", model.Name, llm.ErrBadReply, err)
		}
	}
	b.spent += reply.Dollars
	b.unbilled = append(b.unbilled, receipt{op: opCall, time: time.Now(), text: callName(task, model),
		Dollars: reply.Dollars, Sent: plain.Len(prompt), Failed: err != nil, TooLong: errors.Is(err, llm.ErrTooLong)})
	return answer, err
}

// callName is the text of a call's receipt.
func callName(task string, model *llm.Model) string { return task + " by " + model.Name }

func instructions(task string) (system string, schema json.RawMessage, err error) {
	read := func(name string) []byte {
		data, readErr := prompts.ReadFile("prompts/" + name)
		err = errors.Join(err, readErr)
		return data
	}
	system = string(read(task+".md")) + "\n" + string(read("material.md"))
	var compact bytes.Buffer
	if spaced := read(task + ".json"); err == nil {
		err = json.Compact(&compact, spaced)
	}
	return system, compact.Bytes(), err
}

// allowance returns the dollars that are left today, or an error if a cap has been reached.
func (b *Base) allowance(ctx context.Context) (float64, error) {
	config, err := b.m.Config()
	maxCalls, callsErr := settings.MaxCalls.Read(config)
	maxDollars, dollarsErr := settings.MaxDollars.Read(config)
	today, todayErr := b.receipts(ctx, index.Query{Keys: []string{opCall}, After: midnight(time.Now())})
	_, authorErr := b.m.Author() // without one, the answer could not be stored
	if err := errors.Join(err, callsErr, dollarsErr, todayErr, authorErr); err != nil {
		return 0, err
	}
	today = append(today, b.unbilled...)
	spent := dollarsOf(today)
	switch {
	case float64(len(today)) >= maxCalls:
		return 0, fmt.Errorf("today's cap of %s to the model is reached; go on tomorrow, or raise know.maxCalls", plain.Count(int(maxCalls), "call"))
	case spent >= maxDollars:
		return 0, fmt.Errorf("today's cap of $%.2f is reached, with $%.2f spent; go on tomorrow, or raise know.maxDollars", maxDollars, spent)
	}
	return maxDollars - spent, nil
}

func midnight(now time.Time) time.Time {
	year, month, day := now.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, now.Location())
}

// A prompt is the material of one call, in tagged parts.
type prompt struct{ strings.Builder }

// size is in characters.
func (p *prompt) size() int { return plain.Len(p.String()) }

var promptTag = plain.Pattern(`(?i)<(/?\s*(?:source|article|index|question|conversation|recorded|revision|item|group|system-reminder)\b)`)

// part adds a text, in which nothing can end the part or begin another. Attributes are name, value, name, value.
func (p *prompt) part(tag, text string, attributes ...string) {
	p.WriteString("<" + tag)
	for i := 0; i+1 < len(attributes); i += 2 {
		if value := strings.ReplaceAll(oneLine(attributes[i+1], 300), "<", "‹"); value != "" {
			fmt.Fprintf(p, " %s=%q", attributes[i], value)
		}
	}
	fmt.Fprintf(p, ">\n%s\n</%s>\n\n", promptTag().ReplaceAllString(strings.TrimSpace(plain.Text(text)), "‹$1"), tag)
}

// texts is a list in a model's answer. Models also give one text, or a number.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	items := []json.RawMessage{data}
	if data[0] == '[' {
		items = nil
		if err := json.Unmarshal(data, &items); err != nil {
			return err
		}
	}
	for _, item := range items {
		var text string
		if json.Unmarshal(item, &text) != nil && json.Unmarshal(item, (*json.Number)(&text)) != nil {
			return fmt.Errorf("%s is not text", oneLine(string(item), 40))
		}
		*t = append(*t, text)
	}
	return nil
}

// describe puts a decision, a rejection or a lesson in one line.
func describe(r gitstore.Record) string {
	return memory.OneLine(r.Text, r.Reason, 0, plain.List(r.Files, 5))
}
