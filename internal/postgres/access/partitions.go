package access

import "slices"

// A partitioned table's heaps lie end to end in one relation, and so do the trees of each index.
// Only the lock manager tells the partitions apart.

// Partitions returns how many a table has, or 0.
func (t *Table) Partitions() int { return t.spec.Partitions }

// loadedRowNear returns a key's row or, for an inserted key, its group's last loaded one.
func (t *Table) loadedRowNear(key Key) int64 {
	return key.Group*t.GroupRows + max(min(key.Ordinal, t.GroupRows-1), 0)
}

// PartitionOf returns the partition that holds a key, from 0.
func (t *Table) PartitionOf(key Key) int {
	if t.spec.Partitions == 0 {
		return 0
	}
	return min(int(t.loadedRowNear(key)/max(t.partitionRows, 1)), t.spec.Partitions-1)
}

// KeyIn returns the key that lies in a partition where another key lies in its own.
func (t *Table) KeyIn(partition int, like Key) Key {
	row := min(int64(partition)*t.partitionRows+t.loadedRowNear(like)%max(t.partitionRows, 1), t.rows-1)
	group := min(row/max(t.GroupRows, 1), t.Groups-1)
	return Key{group, min(row-group*t.GroupRows, t.GroupRows-1)}
}

// neighbours returns the ordinals, from first up to end, of the loaded keys that share a key's group and partition.
func (t *Table) neighbours(key Key) (first, end int64) {
	if t.spec.Partitions == 0 {
		return 0, t.GroupRows
	}
	start := int64(t.PartitionOf(key))*t.partitionRows - key.Group*t.GroupRows
	return max(start, 0), min(start+t.partitionRows, t.GroupRows)
}

// Lockable returns the lock manager's number for one partition of a relation. The relation's own is its Number.
func (r *Relation) Lockable(partition int) int {
	if r.firstPartition == 0 {
		return r.Number
	}
	return r.firstPartition + partition
}

// LockableOIDs returns the OID of each relation, and then of each partition.
func (c *Catalog) LockableOIDs() []uint32 { return append(c.OIDs(), c.partitionOIDs...) }

// numberPartitions gives OIDs as if, after all else, each table's partitions were created and then their indexes.
func (c *Catalog) numberPartitions(perTable uint32) {
	next := slices.Max(c.OIDs()) + perTable
	for _, t := range c.Tables {
		for n, r := range t.relations(c) {
			step := uint32(1)
			if n == 0 {
				step = perTable
			}
			if t.spec.Partitions > 0 {
				r.firstPartition = len(c.Relations) + len(c.partitionOIDs)
			}
			for range t.spec.Partitions {
				c.partitionOIDs = append(c.partitionOIDs, next)
				next += step
			}
		}
	}
}
