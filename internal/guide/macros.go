package guide

import (
	"context"
	"errors"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/ways"
)

// Room is set aside for each macro, since it runs only when the ways have been chosen.
const macroReserve = 1500

// A macro has yet to add its output to its way's part of the delivery.
type macro struct {
	way  *ways.Way
	part *deliver.Part
}

// RunMacros completes the ways that have one. It needs no lock, so a slow macro holds up no other hook.
func (g *Guide) RunMacros(ctx context.Context) (err error) {
	var running []func() (string, error)
	for _, m := range g.macros {
		env := g.Environment()
		running = append(running, background.Start(func() (string, error) { return g.catalog.RunMacro(ctx, m.way, env) }))
	}
	for i, m := range g.macros {
		output, macroErr := running[i]()
		err = errors.Join(err, macroErr)
		output = g.delivery.Fit(m.part, output)
		switch {
		case output == "":
			continue
		case m.way.Macro == "prepend":
			m.part.Body = output + "\n\n" + m.part.Body
		default:
			m.part.Body += "\n" + output
		}
		g.note(ways.Match{Way: m.way}, ways.Expanded).Tokens = tokens(output)
	}
	return err
}
