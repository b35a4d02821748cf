package access

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// heapPagesPerMapPage is HEAPBLOCKS_PER_PAGE, from 9.6.
const heapPagesPerMapPage = 32_672

// mapPageOf returns the page of the visibility map that covers a heap page. Each partition has a map of its own.
func (t *Table) mapPageOf(block int64) int64 {
	each := max(settings.DivideUp(t.loadedPages, int64(t.spec.Parts())), 1)
	block = min(block, max(t.loadedPages-1, 0)) // no page that has been added is all-visible
	return block/each*settings.DivideUp(each, heapPagesPerMapPage) + block%each/heapPagesPerMapPage
}

// isAllVisible is visibilitymap_get_status for a row's page. It keeps the map's page pinned, and reads it with no lock.
// Nothing sets a bit again once a change has cleared it, as there is no VACUUM.
func (a *Methods) isAllVisible(b *Backend, t *Table, at *heapCursor, row int64) (visible bool) {
	block := int64(t.stalePlaceOf(b, row).block)
	if wanted := t.mapPageOf(block); at.id == buffer.None || at.block != wanted {
		*at = heapCursor{a.Buffers.ReleaseAndReadBuffer(b.Backend, at.id, t.visibilityMap.Tag(wanted)), wanted}
	}
	a.Buffers.Examine(b.Backend, at.id, 0, 1)
	visible = block < t.loadedPages && draw(t.Tag(block), 2) >= t.spec.Unvacuumed
	if visible && t.changes != nil {
		b.Stale(func() { visible = !t.pages[block].known || t.pages[block].changedAt < a.firstXid })
	}
	return visible
}
