package hooks

import "context"

// leaveErasingToWorker asks for the worker if there is any to do. Until it is done, erased records are withheld as forgotten.
func (h *hook) leaveErasingToWorker(ctx context.Context) {
	owed, err := h.memory.ErasingOwed(ctx)
	if h.check("looking for erasures", err) && owed {
		h.wantsWorker.Store(true)
	}
}

// erasureNews says who has erased what.
func (h *hook) erasureNews(ctx context.Context) (notices []string) {
	h.leaveErasingToWorker(ctx)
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
