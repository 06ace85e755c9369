package deliver

import "github.com/git-know/git-know/internal/faillog"

// REMOVE: these are in faillog.
type (
	Run       = faillog.Run
	Injection = faillog.Injection
)

// REMOVE: these are in faillog.
var (
	Note          = faillog.Note
	Runs          = faillog.Runs
	LastInjection = faillog.LastInjection
)
