package main

// The ends of the labels of points in a sweep.
const (
	withWorkers = ", postgres.io_workers=%s, 16 clients"
	withBuffers = ", postgres.subtransaction_buffers=%s, 48 clients"
)

var excerpts = []excerpt{
	{
		page: "README.md", heading: "Design",
		rows: []string{"global-lock", "shared-mapping-lock", "partitioned", "freelist", "lockless-clock"},
		columns: []column{
			{"tps", "designs-x86", "%s, 32 clients", throughput},
			{"Change", "designs-x86", "%s, 32 clients", change},
			{"Limited by", "designs-x86", "%s, 32 clients", limitedBy},
		},
	},
	{
		page: examplesFolder + "numa-clock.md", heading: "Variant",
		rows: []string{"one-hand", "batched", "per-node", "per-node-balanced", "all"},
		columns: []column{
			{"1 client: tps", "numa-clock", "%s, 1 client", throughput},
			{"hits", "numa-clock", "%s, 1 client", hitRatio},
			{"48 clients: tps", "numa-clock", "%s, 48 clients", throughput},
			{"hits", "numa-clock", "%s, 48 clients", hitRatio},
			{"384 clients: tps", "numa-clock", "%s, 384 clients", throughput},
			{"hits", "numa-clock", "%s, 384 clients", hitRatio},
			{"limited by", "numa-clock", "%s, 384 clients", limitedBy},
		},
	},
	{
		page: examplesFolder + "partitions.md", heading: "Partitions",
		rows: []string{"32", "64", "128", "256", "1024"},
		columns: []column{
			{"tps, evicting", "partitions", "evicts, postgres.num_buffer_partitions=%s, 384 clients", throughput},
			{"Waiting for BufferMapping", "partitions", "evicts, postgres.num_buffer_partitions=%s, 384 clients", mappingWait},
			{"tps, data fits", "partitions-fits", "evicts, postgres.num_buffer_partitions=%s, 384 clients", throughput},
		},
	},
	{
		page: examplesFolder + "policies.md", heading: "Policy",
		rows: []string{"sieve", "s3-fifo", "arc", "arc-8.0", "2q", "2q-8.0", "clock-sweep", "clock", "lru", "fifo"},
		columns: []column{
			{"Hit ratio, 1 client", "policies", "%s, 1 client", hitRatio},
			{"tps, 1 client", "policies", "%s, 1 client", throughput},
			{"tps, 96 clients", "policies", "%s, 96 clients", throughput},
			{"Waiting for the list lock, 96 clients", "policies", "%s, 96 clients", listLockWait},
		},
	},
	{
		page: examplesFolder + "root-pin.md", heading: "Load",
		rows: []string{"1 client", "8 clients", "24 clients", "48 clients", "96 clients"},
		columns: []column{
			{"tps, pin-each-time", "root-pin", "pin-each-time, %s", throughput},
			{"tps, stays-pinned", "root-pin", "stays-pinned, %s", throughput},
			{"Change", "root-pin", "stays-pinned, %s", change},
			{"Change on release 19", "root-pin-19", "stays-pinned, %s", change},
		},
	},
	{
		page: examplesFolder + "usage-count.md", heading: "Cap",
		rows: []string{"1", "2", "3", "5", "8", "16"},
		columns: []column{
			{"Hit ratio: uniform", "usage-count", "uniform, postgres.bm_max_usage_count=%s, 16 clients", hitRatio},
			{"zipfian", "usage-count", "zipfian, postgres.bm_max_usage_count=%s, 16 clients", hitRatio},
			{"exponential", "usage-count", "exponential, postgres.bm_max_usage_count=%s, 16 clients", hitRatio},
			{"Ticks an eviction, exponential", "usage-count", "exponential, postgres.bm_max_usage_count=%s, 16 clients", ticksPerEviction},
			{"tps, exponential", "usage-count", "exponential, postgres.bm_max_usage_count=%s, 16 clients", throughput},
		},
	},
	{
		page: examplesFolder + "io-workers.md", heading: "Workers",
		rows: []string{"1", "3", "8", "16", "32"},
		columns: []column{
			{"cached: tps", "io-workers", "cached" + withWorkers, throughput},
			{"range90", "io-workers", "cached" + withWorkers, range90},
			{"queue's lock", "io-workers", "cached" + withWorkers, queueLockWait},
			{"with sync", "io-workers-sync", "cached" + withWorkers, throughput},
			{"disk: tps", "io-workers", "disk" + withWorkers, throughput},
			{"short-reads: tps", "io-workers", "short-reads" + withWorkers, throughput},
			{"range90", "io-workers", "short-reads" + withWorkers, range90},
			{"queue's lock", "io-workers", "short-reads" + withWorkers, queueLockWait},
			{"short-reads-19: tps", "io-workers", "short-reads-19" + withWorkers, throughput},
		},
	},
	{
		page: examplesFolder + "concurrent-copy.md", heading: "Extension",
		rows: []string{"one-page", "by-waiters", "bulk"},
		columns: []column{
			{"1 client: tps", "concurrent-copy", "%s, 1 client", throughput},
			{"16 clients: tps", "concurrent-copy", "%s, 16 clients", throughput},
			{"range90", "concurrent-copy", "%s, 16 clients", range90},
			{"change", "concurrent-copy", "%s, 16 clients", change},
			{"in Lock:extend", "concurrent-copy", "%s, 16 clients", extensionWait},
			{"in Spin:Inode", "concurrent-copy", "%s, 16 clients", inodeWait},
		},
	},
	{
		page: "docs/model/accuracy.md", heading: "Pool",
		rows: []string{"128MB", "8GB"},
		columns: []column{
			{"before: tps", "bulk-extension", "before, postgres.shared_buffers=%s, 16 clients", throughput},
			{"bulk: tps", "bulk-extension", "bulk, postgres.shared_buffers=%s, 16 clients", throughput},
			{"change", "bulk-extension", "bulk, postgres.shared_buffers=%s, 16 clients", change},
			{"bulk is limited by", "bulk-extension", "bulk, postgres.shared_buffers=%s, 16 clients", limitedBy},
		},
	},
	{
		page: examplesFolder + "subtransactions.md", heading: "Buffers",
		rows: []string{"256kB", "2MB", "64MB"},
		columns: []column{
			{"16 with 64: tps", "subtransactions", "16-with-64" + withBuffers, throughput},
			{"16 with 65: tps", "subtransactions", "16-with-65" + withBuffers, throughput},
			{"range90", "subtransactions", "16-with-65" + withBuffers, range90},
			{"change", "subtransactions", "16-with-65" + withBuffers, change},
			{"17 with 65: tps", "subtransactions", "17-with-65" + withBuffers, throughput},
			{"range90", "subtransactions", "17-with-65" + withBuffers, range90},
			{"change", "subtransactions", "17-with-65" + withBuffers, change},
		},
	},
	{
		page: examplesFolder + "multixacts.md", heading: "Variant",
		rows: []string{"16", "16-512", "17", "17-64", "17-512"},
		columns: []column{
			{"16 clients: pages read a transaction", "multixacts", "%s, 16 clients", multixactReads},
			{"tps", "multixacts", "%s, 16 clients", throughput},
			{"range90", "multixacts", "%s, 16 clients", range90},
			{"change", "multixacts", "%s, 16 clients", change},
			{"32 clients: tps", "multixacts", "%s, 32 clients", throughput},
			{"limited by", "multixacts", "%s, 32 clients", limitedBy},
		},
	},
	{
		page: examplesFolder + "old-snapshot.md", heading: "Snapshot",
		rows: []string{"none", "1s", "4s", "4s-vacuumed"},
		columns: []column{
			{"4 clients: tps", "old-snapshot", "%s, 4 clients", throughput},
			{"range90", "old-snapshot", "%s, 4 clients", range90},
			{"change", "old-snapshot", "%s, 4 clients", change},
			{"heap accesses an update", "old-snapshot", "%s, 4 clients", counterAccesses},
			{"pages at the end", "old-snapshot", "%s, 4 clients", counterPages},
		},
	},
	{
		page: examplesFolder + "vacuum-ring.md", heading: "Vacuum",
		rows: []string{"alone", "ring-2MB", "ring-256kB", "no-ring"},
		columns: []column{
			{"4 clients: hit ratio", "vacuum-ring", "%s, 4 clients", accountsHits},
			{"tps", "vacuum-ring", "%s, 4 clients", throughput},
			{"range90", "vacuum-ring", "%s, 4 clients", range90},
			{"change", "vacuum-ring", "%s, 4 clients", change},
			{"the vacuum takes", "vacuum-ring", "%s, 4 clients", vacuumSeconds},
		},
	},
	{
		page: examplesFolder + "slow-checkpoints.md", heading: "64 clients",
		rows: []string{"fast-disk", "slow-disk", "small-pool", "shared-wal", "shared-wal-rare"},
		columns: []column{
			{"tps", "slow-checkpoints", "%s, 64 clients", throughput},
			{"range90", "slow-checkpoints", "%s, 64 clients", range90},
			{"Limited by", "slow-checkpoints", "%s, 64 clients", limitedBy},
			{"Cycle: seconds", "slow-checkpoints", "%s, 64 clients", checkpointSeconds},
			{"MB of WAL", "slow-checkpoints", "%s, 64 clients", checkpointWAL},
			{"Images a transaction", "slow-checkpoints", "%s, 64 clients", pageImages},
		},
	},
}
