package access

import (
	"github.com/bufsim/bufsim/model/buffer"
)

// PageKind says what a page is to its index, such as "root page". It is empty for a heap page.
func (c *Catalog) PageKind(tag buffer.Tag) string {
	for _, table := range c.Tables {
		for _, index := range table.Indexes {
			if index.Number == tag.Relation() {
				return index.pageKind(tag.Block())
			}
		}
	}
	return ""
}

const (
	rootPage = "root page"
	leafPage = "leaf page"
)

func (x *Index) pageKind(block int64) string {
	if block < x.loadedPages {
		block %= x.treePages
	}
	if block == 0 {
		return "metapage"
	}
	if block == x.blockOf(0, 0) {
		return rootPage
	}
	if depth, _, found := x.levelOf(block); found && depth < x.leafDepth() {
		return "inner page"
	}
	return leafPage
}
