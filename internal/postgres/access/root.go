package access

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
)

// getRoot is _bt_getroot. It chooses among the ways to reach an index's root, each of which returns it pinned but not locked.
func (a *Methods) getRoot(b *Backend, index tree) buffer.ID {
	switch {
	case a.Config.RootStaysPinned:
		return a.pinnedRoot(b, index)
	case a.Config.MetapageCache:
		return a.cachedRoot(b, index)
	default:
		return a.rootFromMetapage(b, index)
	}
}

// rootFromMetapage is how it was done through 8.1.
func (a *Methods) rootFromMetapage(b *Backend, index tree) buffer.ID {
	m := a.Buffers
	metapage := m.ReadBuffer(b.Backend, index.metapage())
	m.LockBuffer(b.Backend, metapage, lock.Shared)
	m.Examine(b.Backend, metapage, tupleWork, 1)
	return m.UnlockReleaseAndReadBuffer(b.Backend, metapage, index.root())
}

// cachedRoot goes by the backend's copy of the metapage.
func (a *Methods) cachedRoot(b *Backend, index tree) buffer.ID {
	return a.Buffers.ReadBuffer(b.Backend, index.root())
}
