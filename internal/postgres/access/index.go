package access

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// Index is a B-tree as CREATE INDEX builds it. Block 0 is its metapage.
// Inserted keys fill new leaves, and the levels above stay as they are.
type Index struct {
	*Relation
	table  *Table
	levels []level // from the root down to the leaves
}

// level is the pages of one depth. The build gives a page the next block when it starts to fill it,
// so inner pages lie among the leaves. That decides which hot pages share a mapping partition.
type level struct {
	pages  int64
	leaves int64 // under each of its pages
	// The first page starts just after leaf firstAt, and page n after leaf n*leaves + lag.
	firstAt, lag int64
}

// newIndex lays out an index whose levels have so many pages, from the leaves up.
func newIndex(r *Relation, table *Table, sizes []int64) *Index {
	x, l := &Index{Relation: r, table: table}, level{leaves: 1}
	for _, l.pages = range sizes {
		x.levels = append([]level{l}, x.levels...)
		x.Pages += l.pages
		// A page gets its downlink when it is full, and a parent is known to be full one downlink later.
		l = level{leaves: l.leaves * settings.DownlinksPerPage, firstAt: l.leaves + l.lag, lag: 2*l.leaves + l.lag}
	}
	x.loadedPages = x.Pages
	return x
}

// startedBy returns how many of a level's pages the build has started before it goes past a leaf.
func (l *level) startedBy(leaf int64) int64 {
	if leaf < l.firstAt {
		return 0
	}
	return min(1+max(leaf-l.lag, 0)/l.leaves, l.pages)
}

func (x *Index) leafDepth() int { return len(x.levels) - 1 }

// blockOf returns the block of a level's nth page.
func (x *Index) blockOf(depth int, n int64) int64 {
	own, lastLeaf := &x.levels[depth], x.levels[x.leafDepth()].pages-1
	leaf := min(own.firstAt, lastLeaf)
	if n > 0 {
		leaf = min(n*own.leaves+own.lag, lastLeaf)
	}
	block := 1 + n
	for d := range x.levels {
		switch l := &x.levels[d]; {
		case d < depth:
			block += l.startedBy(leaf - 1)
		case d > depth && leaf == lastLeaf:
			block += l.pages
		case d > depth:
			block += l.startedBy(leaf)
		}
	}
	return block
}

// pageAt returns the page of a level under which a key lies. An inserted key lies under its group's last loaded one.
func (x *Index) pageAt(depth int, key Key) buffer.Tag {
	t, l := x.table, &x.levels[depth]
	row := key.Group*t.GroupRows + max(min(key.Ordinal, t.GroupRows-1), 0)
	return x.Tag(x.blockOf(depth, min(row/(l.leaves*int64(t.spec.KeysPerLeaf)), l.pages-1)))
}

// leafOf returns the leaf that holds a key.
func (x *Index) leafOf(key Key) buffer.Tag {
	if t := x.table; key.Ordinal >= t.GroupRows {
		return x.Tag(x.loadedPages + (key.Ordinal-t.GroupRows)/int64(t.spec.KeysPerLeaf)*t.Groups + key.Group)
	}
	return x.pageAt(x.leafDepth(), key)
}

// onPathTo returns the page that a search for a key visits at a depth.
func (x *Index) onPathTo(key Key, depth int) buffer.Tag {
	if depth < x.levelsAbove(key) {
		return x.pageAt(depth, key)
	}
	return x.leafOf(key)
}

// root returns the page at which every search starts.
func (x *Index) root() buffer.Tag { return x.Tag(x.blockOf(0, 0)) }

// levelsAbove returns how many levels lie above a key's leaf. A root that was the only leaf is the parent of new ones.
func (x *Index) levelsAbove(key Key) int {
	if len(x.levels) == 1 && key.Ordinal >= x.table.GroupRows {
		return 1
	}
	return x.leafDepth()
}
