package main

import (
	"context"

	"github.com/git-know/git-know/internal/memory"
)

// importDecisionRecords imports a directory, if it holds architecture decision records.
func (a *app) importDecisionRecords(context.Context, *memory.Memory, string) (found bool, err error) {
	return false, nil
}
