package hooks

import (
	"context"

	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/memory"
)

// knowledgeAtStart gives the agent the index rows and log lines that bear on its task.
func (c call) knowledgeAtStart(_ context.Context, _ *deliver.Delivery, _ *memory.Memory, _ string) error {
	return nil
}

// knowledgeForPrompt points at the article that a prompt is clearly about.
func (c call) knowledgeForPrompt(context.Context, *deliver.Delivery) error { return nil }

// knowledgeAfterSnapshot asks for the worker if there is something to flush.
func (c call) knowledgeAfterSnapshot() {}
