package syncheck

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"
)

// False addresses lie in the kernel's half of the address space, far enough apart for any slice.
const (
	firstFalseAddress uint64 = 0xffff_8000_0000_0000
	falseAddressBits  uint64 = 34
)

// reference is a slice, a map or a pointer. The first word of each is an address.
type reference struct {
	name               string
	word               *unsafe.Pointer
	real, false, shown unsafe.Pointer
	length             *int // of a slice
	realLength         int
}

func (s *State) addReference(name string, v reflect.Value) {
	c := s.checker
	word := v.Addr().UnsafePointer()
	r := reference{name: name, word: (*unsafe.Pointer)(word), length: new(int)}
	r.false = unsafe.Add(nil, int(firstFalseAddress+uint64(len(c.names))<<falseAddressBits))
	switch v.Kind() {
	case reflect.Slice:
		r.length = (*int)(unsafe.Add(word, unsafe.Sizeof(word)))
	case reflect.Map, reflect.Pointer:
	default:
		panic("shared state must be a slice, a map or a pointer, and " + name + " is a " + v.Type().String())
	}
	s.references, c.names = append(s.references, r), append(c.names, name)
}

// nameAt returns the name of the reference that a faulting address came from.
func (c *Checker) nameAt(address uintptr) (name string, found bool) {
	if i := (uint64(address) - firstFalseAddress) >> falseAddressBits; i < uint64(len(c.names)) {
		return c.names[i], true
	}
	return "", false
}

func (r *reference) hide() {
	if r.real, r.shown, r.realLength = *r.word, nil, *r.length; r.real != nil { // nil must still look nil
		r.shown = r.false
	}
	*r.word = r.shown
}

// show reports whether the variable was left alone.
func (r *reference) show() bool {
	untouched := *r.word == r.shown && *r.length == r.realLength
	*r.word, *r.length = r.real, r.realLength
	return untouched
}

// number is a plain value, or an array of them. No address leads to it, so it cannot be made to fault. Instead a
// change is noticed afterwards, and one that is known to change has its bits inverted while it is hidden.
type number struct {
	name        string
	memory      []byte
	real, shown []byte
	bits        byte
	changes     bool
}

func newNumber(name string, v reflect.Value) number {
	memory := unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
	n := number{name: name, memory: memory, real: slices.Clone(memory), shown: slices.Clone(memory), bits: 0xff}
	if v.Kind() == reflect.Bool {
		n.bits = 1
	}
	return n
}

func (n *number) hide() {
	n.changes = n.changes || !bytes.Equal(n.memory, n.real)
	if copy(n.real, n.memory); n.changes {
		for i := range n.memory {
			n.memory[i] ^= n.bits
		}
	}
	copy(n.shown, n.memory)
}

// show reports whether the variable was left alone.
func (n *number) show() bool {
	untouched := bytes.Equal(n.memory, n.shown)
	copy(n.memory, n.real)
	return untouched
}
