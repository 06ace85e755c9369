package hooks

import (
	"context"

	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
)

// knowledgeAtStart gives the agent the index rows and log lines that bear on its task.
func (c call) knowledgeAtStart(ctx context.Context, d *deliver.Delivery, m *memory.Memory, task string) error {
	if c.Source == "resume" { // it still has them
		return nil
	}
	// The log is the main agent's business, and a subagent would take it for its own.
	hint, err := knowledge.Open(m, knowledge.NoModel).ForTask(ctx, task, c.agent.Sub == "", d.Has)
	d.Add(hint.Text, hint.Keys...)
	return err
}

// knowledgeForPrompt points at the article that a prompt is clearly about.
func (c call) knowledgeForPrompt(ctx context.Context, d *deliver.Delivery) error {
	return c.withMemory(ctx, func(m *memory.Memory) error {
		hint, err := knowledge.Open(m, knowledge.NoModel).ForPrompt(ctx, c.Prompt, d.Has)
		d.Add(hint.Text, hint.Keys...)
		return err
	})
}

// knowledgeAfterSnapshot asks for the worker if there may be something to flush.
func (c call) knowledgeAfterSnapshot() {
	if state, _ := c.agent.State(c.repo); state.Worked && c.agent.Sub == "" {
		c.wantsWorker.Store(true)
	}
}
