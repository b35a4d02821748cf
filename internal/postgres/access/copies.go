package access

import "github.com/bufsim/bufsim/model/buffer"

// Copies treats each relation of a catalog as copies, end to end, of its counterpart in a smaller one.
type Copies struct {
	small, large *Catalog
	indexes      map[int][2]*Index // the small and the large, by relation number
}

// NewCopies takes catalogs that differ only in the rows of their tables, which have no partitions.
func NewCopies(small, large *Catalog) *Copies {
	c := &Copies{small: small, large: large, indexes: map[int][2]*Index{}}
	for i, t := range small.Tables {
		for n, index := range t.Indexes {
			c.indexes[index.Number] = [2]*Index{index, large.Tables[i].Indexes[n]}
		}
	}
	return c
}

// Of returns the large catalog's pages that stand where a page of the small one does. In a B-tree they lie as high above the leaves.
func (c *Copies) Of(page buffer.Tag) (copies []buffer.Tag) {
	r := c.large.Relations[page.Relation()]
	pair, isIndex := c.indexes[r.Number]
	if !isIndex {
		for block := page.Block(); block < r.Pages; block += c.small.Relations[r.Number].Pages {
			copies = append(copies, r.Tag(block))
		}
		return copies
	}
	small, large := pair[0], pair[1]
	depth, n, found := small.levelOf(page.Block())
	if !found {
		return []buffer.Tag{page} // the metapage
	}
	for deep := depth + large.leafDepth() - small.leafDepth(); n < large.levels[deep].pages; n += small.levels[depth].pages {
		copies = append(copies, r.Tag(large.blockOf(deep, n)))
	}
	return copies
}
