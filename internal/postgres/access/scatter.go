package access

import "math/bits"

// An index in random order pairs its entries with the rows of their group and partition by a
// fixed stride. That is a prime above any table's size, so each row has one entry.
const stride = 1_000_000_000_039

// Scattered reports whether the index is in random order.
func (x *Index) Scattered() bool { return x.scattered }

// rowAt returns the key of the row that an entry leads to.
func (x *Index) rowAt(entry Key) Key {
	return x.shuffle(entry, func(int64) int64 { return stride })
}

// EntryOf returns the place in the index of a row's entry.
func (x *Index) EntryOf(row Key) Key { return x.shuffle(row, inverseOfStride) }

func (x *Index) shuffle(key Key, factor func(rows int64) int64) Key {
	if !x.scattered || key.Ordinal >= x.table.GroupRows {
		return key
	}
	first, end := x.table.neighbours(key)
	high, low := bits.Mul64(uint64(key.Ordinal-first), uint64(factor(end-first)))
	return Key{key.Group, first + int64(bits.Rem64(high, low, uint64(end-first)))}
}

// inverseOfStride is Euclid's extended algorithm.
func inverseOfStride(modulus int64) int64 {
	remainder, nextRemainder, factor, nextFactor := modulus, stride%modulus, int64(0), int64(1)
	for nextRemainder > 0 {
		quotient := remainder / nextRemainder
		remainder, nextRemainder = nextRemainder, remainder-quotient*nextRemainder
		factor, nextFactor = nextFactor, factor-quotient*nextFactor
	}
	return (factor + modulus) % modulus
}
