// Package simulation measures one point: it warms a server up, runs it until
// its throughput is known well enough, and sums up what happened.
//
// # Left out of the measurement
//
//   - The made-up past of a steady start assumes uniform keys, so with skew it understates the page images of cold pages.
//   - Inserts do not fill a pool that the loaded data leaves empty, unless run.duration is long enough. A large table's warm-up also
//     ends before deletes and inserts have scattered its rows.
//   - In a pool that is not enlarged, a wave outlasts the warm-up: victims can take 7% more ticks in one pass of the hand than in the next.
//     That is not in the interval, and can move a point that lies on the edge of a collapse by as much.
//   - Page images come in compressed time, in which wal_buffers may absorb a burst that it really could not. With synchronous_commit
//     off, a slow WAL disk then looks better than it is.
//   - Tail latencies understate checkpoints. A short measurement seldom meets a final sync, and a stall in a scaled cycle has its true
//     share of the time but not its length.
//   - Scaled checkpoint cycles have been compared with whole ones up to 50 times as long, but with no real server on a slow disk. They
//     do not charge for the WAL segments that a late checkpoint adds.
//   - For a COPY that outruns the checkpointer they were within 2% with pools of 512 MB and 3 GB, but 16% too fast with 8 GB, and
//     backends wrote up to a fifth too many pages.
//   - With 64 backends that the kernel throttles as they write their own victims, their throughput was within 7%. Where the pool then
//     held most of the table, the checkpoints came up to 1.8 times too often, and so did the page images.
//   - A long dedicated transaction commits whenever time is skipped, and so holds its snapshot for shorter than a real one. Only a
//     sleep keeps one, and that cannot hold row locks that others could wait for.
package simulation

import (
	"context"
	"errors"
	"sync"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// Simulator measures points, and keeps the warm states that they can share.
// It is safe for concurrent use.
type Simulator struct {
	mutex sync.Mutex
	warm  []*warmState // the most recently wanted last
}

// Observer looks inside a simulation. Any of its functions may be nil. They are called for each repeat.
type Observer struct {
	// Built is called before a world starts, Measuring when its lead-in is
	// over, and Done when it has been measured.
	Built, Measuring, Done func(*World)
	// Counted is called last, when nothing that it does can change the figures.
	Counted func(*World)
	// ChecksSync makes a program fail if it touches shared state with steps still queued.
	ChecksSync bool
	// TimesRounds times a background process's rounds whole, for an observer that cannot weigh samples of them.
	TimesRounds bool
}

// Measure simulates p.
func (s *Simulator) Measure(ctx context.Context, p settings.Point) (results.Figures, error) {
	return s.Observe(ctx, p, Observer{})
}

// Observe is Measure with an observer.
func (s *Simulator) Observe(ctx context.Context, p settings.Point, o Observer) (results.Figures, error) {
	if p.Impossible != "" {
		return results.Figures{}, errors.New(p.Impossible)
	}
	warm, err := s.warmStateFor(ctx, warmPoint(p))
	if err != nil {
		return results.Figures{}, err
	}
	return warm.measure(ctx, p, o)
}

// measure runs the repeats of p from a warm state.
func (state *warmState) measure(ctx context.Context, p settings.Point, o Observer) (results.Figures, error) {
	total := newTally()
	for repeat := 0; repeat < total.wantedRepeats(p.Run); repeat = len(total.repeats) {
		w := newWorld(ctx, p, sim.Seed(p.Run.Seed).Derive("repeat", repeat), o)
		err := w.guard(func() {
			state.restore(w, repeat)
			w.measure(total, repeat%p.Run.Repeats, o)
			if o.Counted != nil {
				o.Counted(w)
			}
		})
		if err != nil {
			return results.Figures{}, err
		}
	}
	return total.figures(p), nil
}
