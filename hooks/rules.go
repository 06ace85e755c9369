package hooks

import (
	"context"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
)

// Sync is app.WriteRules.
// REMOVE: call app.WriteRules.
func Sync(ctx context.Context, m *memory.Memory) error { return app.WriteRules(ctx, m) }
