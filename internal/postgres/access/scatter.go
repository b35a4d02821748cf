package access

import (
	"math/bits"

	"github.com/bufsim/bufsim/sim"
)

// An index in random order pairs its entries, one to one, with the rows of their group and partition.

// Scattered reports whether the index is in random order.
func (x *Index) Scattered() bool { return x.scattered }

// rowAt returns the key of the row that an entry leads to.
func (x *Index) rowAt(entry Key) Key { return x.shuffle(entry, [...]uint64{1, 2, 3}) }

// RowAfter returns the row whose entry comes so many after another row's.
func (x *Index) RowAfter(row Key, entries int64) Key {
	return x.rowAt(Key{row.Group, x.EntryOf(row).Ordinal + entries})
}

// EntryOf returns the place in the index of a row's entry.
func (x *Index) EntryOf(row Key) Key { return x.shuffle(row, [...]uint64{3, 2, 1}) }

// shuffle is a Feistel network over the next power of four, applied again while the result is too large.
// Its rounds in the other order undo it.
func (x *Index) shuffle(key Key, rounds [3]uint64) Key {
	if !x.scattered || key.Ordinal >= x.table.GroupRows {
		return key
	}
	first, end := x.table.neighbours(key)
	if x.stripes > 0 {
		return Key{key.Group, first + transpose(key.Ordinal-first, end-first, x.stripes, rounds[0] > rounds[1])}
	}
	half := (bits.Len64(uint64(end-first-1)) + 1) / 2
	mask, value := uint64(1)<<half-1, uint64(key.Ordinal-first)
	for {
		left, right := value>>half, value&mask
		for _, round := range rounds {
			left, right = right, left^sim.Mix(right<<24|uint64(x.Number)<<2|round)&mask
		}
		if value = right<<half | left; int64(value) < end-first {
			return Key{key.Group, first + int64(value)}
		}
	}
}

// transpose deals a number out to one of some stripes in turn or, backwards, collects it. The few that are left over stay where they are.
func transpose(n, all, stripes int64, backwards bool) int64 {
	each := all / stripes
	if n >= each*stripes {
		return n
	}
	if backwards {
		stripes, each = each, stripes
	}
	return n%stripes*each + n/stripes
}
