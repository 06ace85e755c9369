package hooks

import "context"

// erasureNews says who has erased what, and leaves the erasing to the worker. Until then the records are withheld as forgotten.
func (h *hook) erasureNews(ctx context.Context) (notices []string) {
	owed, err := h.memory.ErasingOwed(ctx)
	if h.check("looking for erasures", err) && owed {
		h.wantsWorker.Store(true)
	}
	if h.who.Sub != "" { // it cannot tell the user
		return nil
	}
	news, err := h.memory.ErasureNews(ctx)
	h.check("reading who erased what", err)
	for _, line := range news {
		notices = append(notices, "tell the user: "+line)
	}
	return notices
}
