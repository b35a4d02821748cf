package policies

import "github.com/bufsim/bufsim/model/buffer"

// fifo evicts the page that was loaded longest ago; see Belady, "A Study of
// Replacement Algorithms for a Virtual-Storage Computer" (1966). A new page
// takes the oldest one's buffer, so the queue is just a hand that goes round the pool.
type fifo struct{ *Env }

var fifoDesign = Design{
	Name:    "fifo",
	Summary: "First in, first out; hits change nothing",
	Traits:  Traits{Stateless: true},
	New:     func(e *Env) Policy { return &fifo{e} },
}

func (*fifo) Hit(*Backend, buffer.ID)                            {}
func (*fifo) Loaded(*Backend, buffer.ID, buffer.Tag, buffer.Tag) {}

func (p *fifo) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	for range p.Pool.Size() {
		if id := p.Tick(b); p.Claim(b, id) {
			return id
		}
	}
	return AllPinned()
}
