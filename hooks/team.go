package hooks

import (
	"context"

	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// catchUp takes in what a fetch has brought, and follows the code.
func (c call) catchUp(context.Context, *memory.Memory) error { return nil }

// recordsForPrompt gives the agent the decisions and dead ends that a prompt names.
func (c call) recordsForPrompt(context.Context, *deliver.Delivery) error { return nil }

// recordsForTool gives the agent the records anchored at the file that it has read or changed.
func (c call) recordsForTool(context.Context, *deliver.Delivery, session.Call) error { return nil }

// teamAtEnd asks for the worker if there is something to push.
func (c call) teamAtEnd(*memory.Memory) {}
