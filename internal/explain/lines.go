package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bufsim/bufsim/internal/postgres"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

const (
	// keptLines is how many of a repeat's lines are described and remembered.
	keptLines = 64
	// crowded is the number of items at which those that were seldom wanted are
	// forgotten. A large pool has millions of headers, nearly all of them cold.
	crowded = 1 << 15
)

// perBuffer names the arrays that have an item for each buffer, and what that item is to its page.
var perBuffer = map[string]string{
	"BufferDescriptors": "buffer header",
	"BufferContent":     "content lock",
	"BufferIO":          "I/O lock",
}

// lineCosts adds up the time that clients wait for each of the hottest cache lines.
type lineCosts struct{ lines []*lineCost }

type lineCost struct {
	items []itemCost
	locks []string
	delay sim.Time
}

type itemCost struct {
	Item
	delay sim.Time
}

// place is an item of one repeat's world.
type place struct {
	array *cache.Array
	index int
}

// watch adds up delays from now until stop is called.
func (l *lineCosts) watch(server *postgres.Server) (stop func()) {
	delays := map[place]sim.Time{}
	server.Memory.Watch = func(t *cpu.Task, array *cache.Array, index int, delay sim.Time) {
		if !t.Counted {
			return
		}
		if delays[place{array, index}] += delay; len(delays) > crowded {
			forgetColderHalf(delays)
		}
	}
	return func() {
		server.Memory.Watch = nil
		for _, places := range hottestLines(server.Memory, delays) {
			l.add(server, places, delays)
		}
	}
}

func forgetColderHalf(delays map[place]sim.Time) {
	median := slices.Sorted(maps.Values(delays))[len(delays)/2]
	maps.DeleteFunc(delays, func(_ place, delay sim.Time) bool { return delay <= median })
}

// hottestLines groups the items by cache line, with the costliest first at both levels.
func hottestLines(memory *cache.Memory, delays map[place]sim.Time) [][]place {
	arrays := memory.Arrays()
	places := slices.SortedFunc(maps.Keys(delays), func(a, b place) int {
		if order := cmp.Compare(delays[b], delays[a]); order != 0 {
			return order
		}
		return cmp.Or(slices.Index(arrays, a.array)-slices.Index(arrays, b.array), a.index-b.index)
	})
	var lines [][]place
	positions := map[place]int{}
	for _, p := range places {
		line := p
		if p.index != cache.AllItems {
			line = place{p.array.Whole(), p.array.LineOf(p.index)}
		}
		if _, seen := positions[line]; !seen {
			positions[line], lines = len(lines), append(lines, nil)
		}
		lines[positions[line]] = append(lines[positions[line]], p)
	}
	sortLargestFirst(lines, func(places []place) (sum sim.Time) {
		for _, p := range places {
			sum += delays[p]
		}
		return sum
	})
	return lines[:min(len(lines), keptLines)]
}

// add enters one line of a repeat. A page may be in another buffer in the next
// repeat, so lines count as the same if one has the other's costliest item.
func (l *lineCosts) add(server *postgres.Server, places []place, delays map[place]sim.Time) {
	first := describe(server, places[0]).Name
	i := slices.IndexFunc(l.lines, func(line *lineCost) bool { return line.find(first) >= 0 })
	if i < 0 {
		i, l.lines = len(l.lines), append(l.lines, &lineCost{locks: []string{}})
	}
	line := l.lines[i]
	for _, p := range places {
		item := describe(server, p)
		if line.find(item.Name) < 0 {
			line.items = append(line.items, itemCost{Item: item})
		}
		line.items[line.find(item.Name)].delay += delays[p]
		line.delay += delays[p]
		for _, class := range server.Classes() {
			if name := nameOf(class.Name); class.Memory == p.array && !slices.Contains(line.locks, name) {
				line.locks = append(line.locks, name)
			}
		}
	}
}

func (line *lineCost) find(name string) int {
	return slices.IndexFunc(line.items, func(item itemCost) bool { return item.Name == name })
}

// describe names an item, and for a buffer's the page that it holds now.
func describe(server *postgres.Server, p place) Item {
	item := Item{Structure: p.array.Name, Name: fmt.Sprintf("%s[%d]", p.array.Name, p.index)}
	part, ofBuffer := perBuffer[p.array.Name]
	if p.index == cache.AllItems {
		item.Name = "scans of " + p.array.Name
	} else if slices.ContainsFunc(server.Classes(), func(c *lock.Class) bool { return c.Memory == p.array && c.Size == 1 }) {
		item.Name = p.array.Name
	} else if ofBuffer {
		if tag := server.Buffers.Pool.Headers()[p.index].Tag; tag != buffer.NoTag {
			item.Page = &Page{server.Catalog.Relations[tag.Relation()].Name, tag.Block(), server.Catalog.PageKind(tag)}
			item.Name = part + " of " + item.Page.String()
		}
	}
	return item
}

func (p *Page) String() string {
	if p.Kind == "" {
		return fmt.Sprintf("%s block %d", p.Relation, p.Block)
	}
	return fmt.Sprintf("%s block %d (%s)", p.Relation, p.Block, p.Kind)
}

// hottest returns the lines with their shares of the clients' whole time.
func (l *lineCosts) hottest(clientTime float64) []Line {
	const most = 20
	sortLargestFirst(l.lines, func(line *lineCost) sim.Time { return line.delay })
	lines := []Line{}
	for _, cost := range l.lines[:min(len(l.lines), most)] {
		line := Line{Locks: cost.locks, Share: fraction(cost.delay, clientTime)}
		sortLargestFirst(cost.items, func(item itemCost) sim.Time { return item.delay })
		for _, item := range cost.items {
			line.Items = append(line.Items, item.Item)
		}
		lines = append(lines, line)
	}
	return lines
}
