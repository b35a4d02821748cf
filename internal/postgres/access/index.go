package access

import (
	"sort"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// Index is a B-tree as CREATE INDEX builds it or, for a partitioned table, one for each partition, laid end to end.
// Inserted keys fill new leaves, new versions split the old ones, and the levels above stay as they are.
type Index struct {
	*Relation
	table       *Table
	levels      []level // of each tree, from the root down to the leaves
	treePages   int64
	rootBlock   int64 // within each tree
	keysPerLeaf int64
	// scattered says that neighbouring entries lead anywhere in the heap.
	scattered bool
	stripes   int64
	newKeys   settings.NewKeys
	growth
}

// tree is one partition's B-tree.
type tree struct {
	*Index
	firstBlock int64
}

func (x tree) metapage() buffer.Tag { return x.Tag(x.firstBlock) }
func (x tree) root() buffer.Tag     { return x.Tag(x.firstBlock + x.rootBlock) }

func (x *Index) treeOf(key Key) tree { return tree{x, int64(x.table.PartitionOf(key)) * x.treePages} }

// level is the pages of one depth. The build gives a page the next block when it starts to fill it,
// so inner pages lie among the leaves. That decides which hot pages share a mapping partition.
type level struct {
	pages  int64
	leaves int64 // under each of its pages
	// The first page starts just after leaf firstAt, and page n after leaf n*leaves + lag.
	firstAt, lag int64
}

func newIndex(r *Relation, table *Table, spec settings.Index) *Index {
	x := &Index{Relation: r, table: table, treePages: 1, keysPerLeaf: int64(spec.KeysPerLeaf), scattered: spec.Order == settings.RandomOrder, stripes: spec.Stripes, newKeys: spec.NewKeys}
	l := level{leaves: 1}
	for l.pages = range spec.Levels(table.partitionRows) {
		x.levels = append([]level{l}, x.levels...)
		x.treePages += l.pages
		// A page gets its downlink when it is full, and a parent is known to be full one downlink later.
		l = level{leaves: l.leaves * int64(spec.ChildrenPerPage), firstAt: l.leaves + l.lag, lag: 2*l.leaves + l.lag}
	}
	x.Pages = x.treePages * int64(table.spec.Parts())
	x.loadedPages, x.rootBlock = x.Pages, x.blockOf(0, 0)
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

// blockOf returns the block of a level's nth page, within its tree.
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

// levelOf is the inverse of blockOf. It does not find the metapage, or a leaf that was added later.
func (x *Index) levelOf(block int64) (depth int, n int64, found bool) {
	for d, l := range x.levels {
		n = int64(sort.Search(int(l.pages)-1, func(n int) bool { return x.blockOf(d, int64(n)) >= block }))
		if x.blockOf(d, n) == block {
			return d, n, true
		}
	}
	return 0, 0, false
}

// pageAt returns the page of a level under which a key lies. An inserted key lies under its group's last loaded one.
func (x *Index) pageAt(depth int, key Key) buffer.Tag {
	t, l := x.table, &x.levels[depth]
	partition := int64(t.PartitionOf(key))
	row := t.loadedRowNear(key) - partition*t.partitionRows
	return x.Tag(partition*x.treePages + x.blockOf(depth, min(row/(l.leaves*x.keysPerLeaf), l.pages-1)))
}

// leafName names the keys that one leaf held when it was first filled. For a loaded leaf, that is its block.
type leafName int64

func (x *Index) leafNameOf(key Key) leafName {
	if t := x.table; key.Ordinal >= t.GroupRows {
		return leafName(x.loadedPages + (key.Ordinal-t.GroupRows)/x.keysPerLeaf*t.Groups + key.Group)
	}
	return leafName(x.pageAt(x.leafDepth(), key).Block())
}

// leafOf returns the leaf that holds a key.
func (x *Index) leafOf(key Key) buffer.Tag {
	part := leafPart{name: x.leafNameOf(key)}
	if len(x.splits) > 0 {
		part.nth = key.Ordinal % x.keysPerLeaf * (1 + x.splits[part.name]) / x.keysPerLeaf
	}
	return x.Tag(x.blockOfLeaf(part))
}

// onPathTo returns the page that a search for a key visits at a depth.
func (x *Index) onPathTo(key Key, depth int) buffer.Tag {
	if depth < x.levelsAbove(key) {
		return x.pageAt(depth, key)
	}
	return x.leafOf(key)
}

// levelsAbove returns how many levels lie above a key's leaf. A root that was the only leaf is the parent of new ones.
func (x *Index) levelsAbove(key Key) int {
	if len(x.levels) == 1 && key.Ordinal >= x.table.GroupRows {
		return 1
	}
	return x.leafDepth()
}
