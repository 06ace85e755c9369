package main

import (
	"runtime"
	"runtime/debug"
)

// putOffFirstCollection moves it from 4 MB of heap to 10. A search or a briefing ends before that,
// and saves up to a tenth of its time. Longer work goes on as usual after its first collection.
func putOffFirstCollection() {
	const early = 250 // percent
	usual := debug.SetGCPercent(early)
	garbage := new(*byte)
	runtime.AddCleanup(garbage, func(usual int) {
		if chosen := debug.SetGCPercent(usual); chosen != early { // by a command that knows its own needs
			debug.SetGCPercent(chosen)
		}
	}, usual)
}
