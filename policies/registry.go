package policies

import "github.com/bufsim/bufsim/internal/settings"

// Design describes a replacement policy.
type Design struct {
	Name    string
	Summary string
	New     func(*Env) Policy
}

// All returns every policy, in the order that `bufsim list` shows.
func All() []Design {
	return []Design{
		{settings.ClockSweep, "PostgreSQL's since 8.1: a clock with usage counts", newClockSweep},
		{"arc-8.0", "PostgreSQL 8.0.0 and 8.0.1: ARC that ignores hits within one transaction", newARC80},
		{"2q-8.0", "PostgreSQL 8.0.2: that ARC with a fixed target and one ghost list", new2Q80},
		{"lru", "Least recently used, as in PostgreSQL 7.4", newLRU},
	}
}
