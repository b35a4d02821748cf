package explain

import (
	"slices"
	"strings"

	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// chainSamples adds up the time for which clients were found in each chain.
type chainSamples struct {
	// times has a chain's events and then its end, a line each, as the key.
	times map[string]*sim.Time

	key     []byte
	visited []*cpu.Task
}

func eventOf(t *cpu.Task) string { return t.Machine.ActivityName(t.Activity()) }

// holderOf returns the task that t waits for, or else why there is none.
func holderOf(locks *lock.System, t *cpu.Task) (*cpu.Task, End) {
	if t.Activity() == cpu.Computing || t.Activity() == cpu.RunQueue {
		return nil, Reached
	}
	if other := t.WaitsFor(); other != nil {
		return other, ""
	}
	switch class, _, holder := locks.Awaited(t); {
	case class == nil || class.Name != eventOf(t):
		return nil, Reached
	case t.Asleep() && kindOf(class.Name) == "Spin":
		return nil, BackingOff // whoever holds the lock now, the sleeper is not looking
	case holder == nil || holder == t:
		return nil, HandingOver
	default:
		return holder, ""
	}
}

// add follows t's wait from holder to holder.
func (c *chainSamples) add(locks *lock.System, t *cpu.Task, weight sim.Time) {
	holder, end := holderOf(locks, t)
	if end == Reached {
		return
	}
	c.key, c.visited = c.key[:0], c.visited[:0]
	for previous := ""; ; holder, end = holderOf(locks, t) {
		// A queue behind a queue of the same kind tells nothing new.
		if event := eventOf(t); event != previous {
			c.key, previous = append(append(c.key, event...), '\n'), event
		}
		if slices.Contains(c.visited, holder) {
			holder, end = nil, Circle
		}
		if holder == nil {
			break
		}
		c.visited, t = append(c.visited, t), holder
	}
	c.key = append(c.key, end...)
	if c.times == nil {
		c.times = map[string]*sim.Time{}
	}
	if c.times[string(c.key)] == nil {
		c.times[string(c.key)] = new(sim.Time)
	}
	*c.times[string(c.key)] += weight
}

// shares divides each wait event's exact share among its chains, as the samples do. The largest come first.
func (c *chainSamples) shares(time map[string]float64) []Chain {
	sampled, byEvent := map[string]sim.Time{}, map[string]sim.Time{}
	for key, spent := range c.times {
		event, _, _ := strings.Cut(key, "\n")
		sampled[key] = *spent
		byEvent[event] += *spent
	}
	chains := []Chain{}
	for _, key := range largestFirst(sampled) {
		parts := strings.Split(key, "\n")
		events, end := parts[:len(parts)-1], End(parts[len(parts)-1])
		if share := float64(time[events[0]] * fraction(sampled[key], byEvent[events[0]])); share > 0 {
			chains = append(chains, Chain{events, end, share})
		}
	}
	sortLargestFirst(chains, func(c Chain) float64 { return c.Share })
	return chains
}

// root returns the chain's last wait in the server.
func (c Chain) root() string {
	for _, event := range slices.Backward(c.Events) {
		if isServerWait(event) {
			return event
		}
	}
	return c.Events[0]
}

// String writes the chain with an arrow from each waiter to its holder.
func (c Chain) String() string {
	text := strings.Join(c.Events, " → ")
	switch c.End {
	case BackingOff:
		return text + ", asleep in back-off"
	case HandingOver:
		return text + ", free until a waiter takes it"
	case Circle:
		return text + ", in a circle"
	}
	return text
}
