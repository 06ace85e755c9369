package hooks

import "context"

// permit lets a call run unasked. The client's package has found that it only records or reads.
func permit(_ context.Context, h *hook) { h.delivery.Allows = true }
