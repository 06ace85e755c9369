package main

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// A progressBar draws on a terminal, once the work has gone on long enough to be noticed.
type progressBar struct {
	verb, unit string
	out        io.Writer
	terminal   bool
	next       time.Time // when to draw
	drawn      bool
}

func (a *cli) newProgressBar(verb, unit string) *progressBar {
	return &progressBar{verb: verb, unit: unit, out: a.errOut, terminal: isTerminal(a.errOut), next: time.Now().Add(300 * time.Millisecond)}
}

func (b *progressBar) draw(done, total int) {
	const width = 30
	finishing := b.drawn && done == total
	if b.terminal && (finishing || time.Now().After(b.next)) {
		b.next = time.Now().Add(80 * time.Millisecond)
		b.drawn = true
		_, _ = fmt.Fprintf(b.out, "\r%s [%-*s] %d/%d %s", b.verb, width, strings.Repeat("=", done*width/total), done, total, b.unit)
	}
}

func (b *progressBar) clear() {
	if b.drawn {
		_, _ = fmt.Fprint(b.out, "\r\x1b[K")
	}
}
