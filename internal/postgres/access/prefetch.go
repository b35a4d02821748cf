package access

import "github.com/bufsim/bufsim/model/buffer"

// Prefetch readies the host for look-ups of some entries of an index that has one group.
// It goes by where the rows were loaded, since a wrong guess only wastes a little time.
func (a *Methods) Prefetch(index *Index, entries []int64) {
	t, tags := index.table, make([]buffer.Tag, 0, 64)
	for _, ordinal := range entries {
		key := Key{Ordinal: ordinal}
		tags = append(tags, index.pageAt(index.leafDepth(), key), t.Tag(t.row(index.rowAt(key))/t.rowsPerPage))
	}
	a.Buffers.Table.Prefetch(tags)
}
