package policies

import "github.com/bufsim/bufsim/model/buffer"

// clock is FIFO with a second chance, from Corbató's "A Paging Experiment with
// the Multics System" (1968). A hit sets a buffer's bit; the hand clears the
// bits that it finds set, and takes the first buffer without one. A new page's
// bit is clear. Nothing is locked.
type clock struct {
	*Env
	referenced *Counters
}

var clockDesign = Design{
	Name:    "clock",
	Summary: "The textbook clock: one reference bit, clear for a new page",
	New:     func(e *Env) Policy { return &clock{e, NewCounters(e, 1)} },
}

func (p *clock) Hit(b *Backend, id buffer.ID) { p.referenced.Raise(b, id) }

func (p *clock) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	for pinned := 0; pinned < p.Pool.Size(); {
		switch id := p.Tick(b); {
		case p.referenced.Lower(b, id):
			pinned = 0
		case p.Claim(b, id):
			return id
		default:
			pinned++
		}
	}
	return AllPinned()
}

func (p *clock) Loaded(b *Backend, id buffer.ID, _, _ buffer.Tag) { p.referenced.Clear(b, id) }
