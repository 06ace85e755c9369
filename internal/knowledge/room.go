package knowledge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A call's room is the characters of material that the model takes. No server says what that is until a call overflows.
const (
	ampleRoom = math.MaxInt32 // each task then keeps to its own limits
	leastRoom = 1500          // with less, a model sees too little to say anything true
)

const needsMoreContext = "give the model a context of 32,000 tokens or more"

// withinContext runs work, and runs it again with half the room each time that one of its calls is too long.
// The work must go on from what it has finished.
func (b *Base) withinContext(ctx context.Context, model *llm.Model, task string, work func(room int) error) error {
	room, err := b.room(ctx, model, task)
	if err != nil {
		return err
	}
	for {
		err := work(room)
		if !errors.Is(err, llm.ErrTooLong) {
			return err
		}
		tried := min(room, b.unbilled[len(b.unbilled)-1].Sent)
		if tried <= leastRoom {
			return fmt.Errorf("%w; %s", err, needsMoreContext)
		}
		room = roomAfter(tried)
		b.rooms[task] = room
		b.progress("That was too long for the model's context, so it gets %d characters at a time", room)
	}
}

func roomAfter(tooLong int) int { return max(leastRoom, tooLong/2) }

// room returns what a task may send. The worker runs often, so it goes by today's
// calls. A typed command finds out afresh, since the context may just have been raised.
func (b *Base) room(ctx context.Context, model *llm.Model, task string) (int, error) {
	if room, known := b.rooms[task]; known {
		return room, nil
	}
	room := ampleRoom
	if b.mode == Background {
		calls, err := b.receipts(ctx, index.Query{Keys: []string{opCall}, After: midnight(time.Now())})
		if err != nil {
			return 0, err
		}
		for _, call := range calls {
			if call.TooLong && call.text == callName(task, model) {
				room = min(room, roomAfter(call.Sent))
			}
		}
	}
	b.rooms[task] = room
	return room, nil
}

// howManyFit counts the first items that fit a room together. The first always does.
func howManyFit[T any](items []T, room int, size func(T) int) int {
	for i, item := range items {
		if room -= size(item); room < 0 && i > 0 {
			return i
		}
	}
	return len(items)
}

// partsOf cuts a text that has over size characters. A blank one has no parts.
func partsOf(whole string, size int) []string {
	if strings.TrimSpace(whole) != "" && plain.Len(whole) <= size {
		return []string{whole}
	}
	return text.Passages(whole, size)
}
