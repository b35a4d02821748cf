// Package dynahash is what PostgreSQL's shared hash tables have in common: the hash
// function that chooses a tag's partition, and the freelists of their elements.
package dynahash

import (
	"math/bits"

	"github.com/bufsim/bufsim/internal/settings"
)

// Database is the OID of the first database that a user creates.
const Database = 16384

const (
	goldenRatio = 0x9e3779b9
	salt        = 3923095
)

// Hash is hash_any, on a little-endian machine, for a tag of four or five words.
func Hash(function settings.TagHash, tag ...uint32) uint32 {
	var rest [2]uint32
	copy(rest[:], tag[3:])
	length := uint32(4 * len(tag))
	if function == settings.Lookup2 {
		a, b, c := mix2(goldenRatio+tag[0], goldenRatio+tag[1], salt+tag[2])
		_, _, c = mix2(a+rest[0], b+rest[1], c+length)
		return c
	}
	start := goldenRatio + length + salt
	a, b, c := mix3(start+tag[0], start+tag[1], start+tag[2])
	return final3(a+rest[0], b+rest[1], c)
}

// The functions below are Bob Jenkins's lookup2 and lookup3. Go unrolls no loop, so their rounds are written out.

func mix2(a, b, c uint32) (_, _, _ uint32) {
	a, b, c = round2(a, b, c, 13, 8, 13)
	a, b, c = round2(a, b, c, 12, 16, 5)
	return round2(a, b, c, 3, 10, 15)
}

func round2(a, b, c uint32, first, second, third uint) (_, _, _ uint32) {
	a = (a - b - c) ^ c>>first
	b = (b - c - a) ^ a<<second
	return a, b, (c - a - b) ^ b>>third
}

func mix3(a, b, c uint32) (_, _, _ uint32) {
	round := func(turn int) { a, b, c = b, c+b, (a-c)^bits.RotateLeft32(c, turn) }
	round(4)
	round(6)
	round(8)
	round(16)
	round(19)
	round(4)
	return a, b, c
}

func final3(a, b, c uint32) uint32 {
	round := func(turn int) { a, b, c = b, (c^b)-bits.RotateLeft32(b, turn), a }
	round(14)
	round(11)
	round(25)
	round(16)
	round(4)
	round(14)
	round(24)
	return b
}
