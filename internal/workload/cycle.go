package workload

import (
	"cmp"
	"math"
	"sort"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// cycle is how far a dedicated connection has come through its transaction. When the simulation pauses the clients, a long
// transaction commits where it is, and a new one goes on from there. So it keeps its row locks and its snapshot only until then.
type cycle struct {
	script *script
	// done is the pieces of the present transaction, and earlier those of all before it.
	done, earlier int64
	goal, reached int64    // in pieces over all transactions
	began         sim.Time // on the server's clock, which runs while time is skipped

	paces     []pace // by part
	fresh     int64  // pieces timed since the last pause
	lastPiece sim.Time
	parkedAt  sim.Time // on the machine's clock
	// owed is skipped time that it has yet to spend.
	owed sim.Time
}

// pace is how long the pieces of one part take.
type pace struct {
	each sim.Time // 0 until one has been timed
	// The pieces that have been timed since each was last worked out from enough of them.
	pieces, enough int64
	took           sim.Time
}

var enoughPieces = basis.Estimated(int64(20), "the pieces of a dedicated transaction from which its pace is taken")

var enoughStreamed = basis.Estimated(int64(2000), "the same for a scan in a read stream, which needs some hundred pages to get going after a pause")

func newCycle(s *script, scansInStreams bool) *cycle {
	y := &cycle{script: s, paces: make([]pace, len(s.parts))}
	for i, p := range s.parts {
		if y.paces[i].enough = enoughPieces; scansInStreams && p.verb != nil && p.verb.Does.Has(settings.Scan) {
			y.paces[i].enough = min(enoughStreamed, max(p.endPiece-p.firstPiece, enoughPieces))
		}
	}
	return y
}

// resume leaves out of the response time the machine's time in which it was parked. Skipped time counts.
func (y *cycle) resume(now, onMachine sim.Time) {
	y.began += onMachine - y.parkedAt
	if y.lastPiece, y.fresh = now, 0; !y.script.long || y.done+y.earlier == 0 {
		y.began = now
	}
}

// timePiece notes the end of the present piece. The first after a pause also paid for starting again, so it counts only for want of others.
func (y *cycle) timePiece(now sim.Time) {
	p, took := &y.paces[y.partAt(y.done)], now-y.lastPiece
	if y.fresh > 0 {
		p.pieces, p.took = p.pieces+1, p.took+took
	}
	p.each, y.lastPiece = cmp.Or(p.each, max(took, 1)), now
	y.fresh++
}

// updatePaces lets a skip go by the window before it.
func (y *cycle) updatePaces() {
	for i := range y.paces {
		p := &y.paces[i]
		if p.pieces > 0 {
			p.each = max(p.took/sim.Time(p.pieces), 1)
		}
		if p.pieces >= p.enough {
			p.pieces, p.took = 0, 0
		}
	}
}

// partAt returns the part that a piece is in. After the last piece comes the first again.
func (y *cycle) partAt(piece int64) int {
	parts := y.script.parts
	return sort.Search(len(parts), func(i int) bool { return parts[i].endPiece > piece }) % len(parts)
}

// nextTakes returns the time of the next piece, or 0 if that is not known.
func (y *cycle) nextTakes() sim.Time { return y.paces[y.partAt(y.done)].each }

func (y *cycle) canAffordNext() bool { return y.nextTakes() > 0 && y.owed >= y.nextTakes() }

// jump spends owed time on the rest of the present part, without doing the work.
func (y *cycle) jump() {
	each := y.nextTakes()
	pieces := min(int64(y.owed/each), y.script.parts[y.partAt(y.done)].endPiece-y.done)
	y.done, y.owed = y.done+pieces, y.owed-sim.Time(pieces)*each
}

// length returns the time of the parts whose pace is known.
func (y *cycle) length() (length sim.Time) {
	for i, p := range y.script.parts {
		length += piecesTake(p.endPiece-p.firstPiece, y.paces[i].each)
	}
	return length
}

// piecesTake stops at some days, so that sums stay within the range of a Time.
func piecesTake(pieces int64, each sim.Time) sim.Time {
	return sim.Time(min(float64(pieces)*float64(each), math.MaxInt64>>12))
}

func (y *cycle) left() int64 { return y.goal - y.earlier - y.done }

// hasAdvanced reports whether it has got further since the last call. One that cannot be cut may yet have to start again, so only its end counts.
func (y *cycle) hasAdvanced() bool {
	before := y.reached
	if y.reached = y.earlier; y.script.long {
		y.reached += y.done
	}
	return y.reached > before
}
