package settings

// NUMA holds proposals for machines with many NUMA nodes. No release has any of them.
type NUMA struct {
	ClockSweepBatch      int             `key:"clock_sweep_batch" range:"1..1024" help:"Ticks of the clock hand that a backend claims with one atomic add."`
	ClockSweepPartitions int             `key:"clock_sweep_partitions" or:"numa-nodes" range:"1..256" help:"Parts of the pool, each with a clock hand of its own; numa-nodes is one for each node."`
	ClockSweepBalance    bool            `key:"clock_sweep_balance" help:"Send allocations from the sweep's busy partitions to its idle ones."`
	BufferPlacement      BufferPlacement `key:"buffer_placement" choices:"interleaved|first-touch|partitioned" help:"Which NUMA node holds a buffer and its descriptor: all nodes in turn, that of the process that first used it, or one equal range of the pool on each node."`
	PinBackends          bool            `key:"pin_backends" help:"Keep each backend on the NUMA node where it started."`
}

// BufferPlacement says which NUMA node holds a buffer.
type BufferPlacement string

// The placements.
const (
	Interleaved  BufferPlacement = "interleaved"
	FirstTouch   BufferPlacement = "first-touch"
	RangePerNode BufferPlacement = "partitioned"
)

// SweepPartitions returns how many clock hands there are on a machine with so many nodes.
func (p *Postgres) SweepPartitions(nodes int) int {
	switch {
	case !p.Traits().SweepsUsageCounts:
		return 1
	case p.ClockSweepPartitions == 0:
		return nodes
	}
	return p.ClockSweepPartitions
}

// SweepsByNode reports whether a backend's partition of the sweep depends on its node.
func (p *Postgres) SweepsByNode(nodes int) bool {
	return p.ClockSweepPartitions == 0 || p.BufferPlacement == RangePerNode && p.ClockSweepPartitions%nodes == 0
}

// SweepIsUneven reports whether some of the pool may be swept less than the rest, or not at all.
func (p *Postgres) SweepIsUneven(nodes int) bool {
	return p.SweepPartitions(nodes) > 1 && !p.ClockSweepBalance
}
