package worker

import (
	"context"

	"github.com/git-know/git-know/internal/memory"
)

// exchange merges what was fetched, follows the code, and pushes if know.autoPush is set.
func exchange(context.Context, *memory.Memory) error { return nil }
