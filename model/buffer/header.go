package buffer

import "github.com/bufsim/bufsim/sim"

// Tag names a page: a relation's number above a block number.
type Tag uint64

// NoTag is the tag of an empty buffer.
const NoTag = ^Tag(0)

const blockBits = 40

// TagOf returns the tag of a relation's block.
func TagOf(relation int, block int64) Tag { return Tag(relation)<<blockBits | Tag(block) }

// Relation returns the number of the page's relation.
func (t Tag) Relation() int { return int(t >> blockBits) }

// Block returns the page's block number.
func (t Tag) Block() int64 { return int64(t & (1<<blockBits - 1)) }

// Hash returns the hash code that chooses the page's bucket and partition.
func (t Tag) Hash() uint32 { return uint32(sim.Mix(uint64(t)+1) >> 32) }

// ID is a buffer's number, from 0.
type ID int32

// None is no buffer.
const None ID = -1

// Flags are the BM_ flags of a header.
type Flags uint8

// The flags.
const (
	Valid Flags = 1 << iota
	Dirty
	JustDirtied
	IOInProgress
	CheckpointNeeded
)

// Header is a buffer descriptor.
type Header struct {
	Tag   Tag
	Pins  uint16
	Usage uint8
	Flags Flags
}

// Reusable reports whether a clock sweep would take the buffer.
func (h *Header) Reusable() bool { return h.Pins == 0 && h.Usage == 0 }

// Use says what a pin does to the usage count.
type Use int

// The kinds of use.
const (
	Normal   Use = iota // raise it, up to the cap
	Bulk                // raise it only from 0 to 1, as a ring does
	Internal            // leave it
)
