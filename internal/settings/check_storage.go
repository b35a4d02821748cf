package settings

import "fmt"

const minPageCache = 8 * MB

func (c *checker) storage(p Point) {
	if backends := p.Connections(); p.PageCache(backends) < minPageCache {
		c.fail(p.tooLittleRAM(backends),
			"postgres.shared_buffers", "machine.ram", "machine.reserved_ram", "postgres.backend_memory", "postgres.huge_pages", "workload.idle_connections")
	}
	c.disk("machine.disk", p.Machine.Disk)
	if p.Machine.WALDisk != (Disk{}) {
		c.disk("machine.wal_disk", p.Machine.WALDisk)
	}
	c.refuse(p.Machine.DirtyBackgroundRatio > p.Machine.DirtyRatio, "machine.dirty_background_ratio must not exceed machine.dirty_ratio",
		"machine.dirty_background_ratio", "machine.dirty_ratio")
}

func (s *Setup) tooLittleRAM(backends int) string {
	message := fmt.Sprintf("machine.ram of %d MB leaves no page cache after %d MB of shared memory, %d MB reserved and %d backends of %d MB each; ",
		s.Machine.RAM/MB, s.sharedMemory()/MB, s.Machine.ReservedRAM/MB, backends, s.memoryPerBackend()/MB)
	message += "raise machine.ram or lower postgres.shared_buffers"
	if s.PageCache(0) >= minPageCache && !s.UsesHugePages() {
		message += `, or set postgres.huge_pages = "on"`
	}
	return message
}

// disk refuses one that is described only in part, such as a WAL disk with no preset.
func (c *checker) disk(table string, d Disk) {
	if d.Latency > 0 && d.Channels > 0 && d.ReorderingGain > 0 && d.Bandwidth > 0 && d.DurableWrite > 0 {
		return
	}
	var keys []string
	for _, key := range []string{"latency", "channels", "reordering_gain", "bandwidth", "durable_write", "write_cache"} {
		keys = append(keys, table+"."+key)
	}
	c.fail(table+" needs latency, channels, reordering_gain, bandwidth and durable_write; give it a preset to start from", keys...)
}
