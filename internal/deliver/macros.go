package deliver

import (
	"context"
	"errors"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/ways"
)

// Room is set aside for each macro, since it runs only when the ways have been chosen.
const macroReserve = 1500

// A part is one thing that a delivery says.
type part struct {
	label, body string
	macro       *ways.Way // if that has yet to run
	reserved    int
}

// Finish runs the macros of the ways in a closed delivery, and returns its whole
// text. It needs no lock, so a slow macro holds up no other hook.
func (d *Delivery) Finish(ctx context.Context) (text string, err error) {
	outputs := map[int]func() (string, error){}
	for i, p := range d.parts {
		if p.macro != nil {
			env := d.Environment()
			outputs[i] = background.Start(func() (string, error) { return d.catalog.RunMacro(ctx, p.macro, env) })
		}
	}
	for i := range d.parts {
		p := &d.parts[i]
		if p.macro == nil {
			continue
		}
		output, macroErr := outputs[i]()
		err, d.room = errors.Join(err, macroErr), d.room+p.reserved
		for output != "" && cost(output+separator) > d.room {
			if keep := plain.Len(output) * (d.room - 8) / cost(output+separator); keep > 20 {
				output = plain.Clip(output, keep)
			} else {
				output = ""
			}
		}
		switch {
		case output == "":
			continue
		case p.macro.Macro == "prepend":
			p.body = output + separator + p.body
		default:
			p.body += "\n" + output
		}
		d.room -= cost(output + separator)
		d.note(ways.Match{Way: p.macro}, ways.Expanded).Tokens = tokens(output)
	}
	return d.text(), errors.Join(err, d.log())
}
