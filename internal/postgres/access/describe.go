package access

import "github.com/bufsim/bufsim/model/buffer"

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

func (x *Index) pageKind(block int64) string {
	if block == 0 {
		return "metapage"
	}
	for depth, l := range x.levels[:len(x.levels)-1] {
		if block >= l.firstBlock && block < l.firstBlock+l.pages && depth > 0 {
			return "inner page"
		}
	}
	if block == x.levels[0].firstBlock {
		return "root page"
	}
	return "leaf page"
}
