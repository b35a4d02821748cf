package access

import "github.com/bufsim/bufsim/model/buffer"

// pinnedRoot keeps each root that b has used pinned across transactions, so that
// later searches touch neither the mapping table nor the root's pin count.
func (a *Methods) pinnedRoot(b *Backend, index tree) buffer.ID {
	m := a.Buffers
	if root := m.PinKept(b.Backend, index.root()); root != buffer.None {
		return root
	}
	root := a.cachedRoot(b, index)
	m.KeepPin(b.Backend, root)
	return root
}
