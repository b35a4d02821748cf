// Package vacuum is vacuum.c and autovacuum.c: when tables are vacuumed, and how fast. The work on the pages is in package access.
//
// # Left out of VACUUM
//
//   - There is no freezing and no parallel vacuum, and a table's empty tail is not cut off.
//   - A partitioned table is vacuumed as a whole, with one threshold.
//   - A vacuum waits for another of the same table only if it has a client of its own, and else skips the table. It never cancels
//     autovacuum.
package vacuum

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Job is a process's VACUUM of one table after another, with its cost-based delay.
type Job struct {
	*access.Vacuum
	task *cpu.Task

	delay   sim.Time
	limit   func() int
	balance int
	asleep  cpu.Activity
	pacing
}

// NewJob returns the state of a backend that runs VACUUM.
func NewJob(a *access.Methods, b *access.Backend) *Job {
	return &Job{
		Vacuum: a.NewVacuum(b), task: b.Task, asleep: b.Machine.Activity("Timeout:VacuumDelay"),
		delay: a.Config.VacuumCostDelay, limit: func() int { return a.Config.VacuumCostLimit },
	}
}

// Done reports whether it is between tables.
func (j *Job) Done() bool { return j.Phase == access.Idle }

// Work deals with one page, and then sleeps if it must.
func (j *Job) Work() {
	j.task.Sync()
	phase, began := j.Phase, j.task.Machine.Now()
	cost := j.Step()
	j.task.Sync()
	j.timed(phase, j.task.Machine.Now()-began)
	if sleep := j.vacuumDelayPoint(cost); sleep > 0 {
		j.task.Sleep(sleep, j.asleep)
	}
}

// vacuumDelayPoint returns how long to sleep after spending some more.
func (j *Job) vacuumDelayPoint(cost int) (sleep sim.Time) {
	const longest = 4 // times the delay
	if j.balance += cost; j.balance >= j.limit() {
		sleep = min(j.delay*sim.Time(j.balance)/sim.Time(j.limit()), longest*j.delay)
		j.balance = 0
	}
	j.slept, j.steps = j.slept+sleep, j.steps+1
	return sleep
}
