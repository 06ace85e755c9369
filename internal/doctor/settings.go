package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/settings"
)

// checkSettings finds the slips that nothing else reports: a misspelt key is never read, and a misspelt true is false.
func (e *exam) checkSettings(context.Context) error {
	table := settings.All()
	for _, key := range e.config.Keys() {
		i := slices.IndexFunc(table, func(row settings.Row) bool { return strings.EqualFold(row.Name, key) })
		if i < 0 {
			e.report(Warning, "%s is not a setting of this version", key)
		} else if wrong := table[i].Check(e.config); wrong != nil {
			e.report(Fault, "%s", wrong.Problem()).Advice = wrong.Advice()
		}
	}
	e.clean("%s set", plain.Count(len(e.config.Keys()), "key"))
	return nil
}
