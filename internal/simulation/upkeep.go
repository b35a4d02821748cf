package simulation

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/vacuum"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// A sleeping transaction and a vacuum change the tables as they go, and take seconds or minutes.
// So they all begin when the measurement does, and it lasts for one whole round of them.

func (w *World) hasSlowUpkeep() bool { return w.Driver.HasResidents() || w.naptime() > 0 }

// naptime is 0 without autovacuum.
func (w *World) naptime() sim.Time {
	if launcher := w.Server.Process(vacuum.LauncherName); launcher != nil {
		return launcher.Design.Period()
	}
	return 0
}

// holdAutovacuumBack keeps it out of a steady start's lead-in.
func (w *World) holdAutovacuumBack() {
	if launcher := w.Server.Process(vacuum.LauncherName); launcher != nil {
		launcher.Due = sim.Horizon * 1000
	}
}

// awaitAutovacuum lets the dead rows of one naptime pile up, and makes the launcher due.
func (w *World) awaitAutovacuum(rate float64) {
	launcher := w.Server.Process(vacuum.LauncherName)
	if launcher == nil {
		return
	}
	budget := w.stepsOfRepeat()
	w.skipWithin(&budget, max(w.naptime()-w.Server.Now(), 0), rate)
	w.leadIn()
	launcher.Due = w.Server.Now()
	launcher.Reschedule()
}

var windowTurns = basis.Estimated(int64(100), "the transactions of each client that a window needs, for queues to form again after a skip")

// upkeepWindows returns how many windows to time. Each stands for the time after it, while throughput
// falls as dead rows pile up, so more are better for as long as the steps leave each of them long enough.
func (w *World) upkeepWindows() int64 {
	affordable := w.stepsOfRepeat() / ((int64(w.stepsPerTransaction()) + 1) * windowTurns * int64(w.Point.Clients))
	return min(max(affordable, windows), 4*windows)
}

// runBesideUpkeep measures for a naptime, until each resident has been through its transaction, and until
// run.min_transactions have ended. Its windows differ by design, so they make one batch.
func (w *World) runBesideUpkeep(rate float64) []batch {
	run, budget, windows, all := w.Point.Run, w.stepsOfRepeat(), w.upkeepWindows(), batch{}
	least := sim.Second.Times(w.affordable(float64(run.MinTransactions)/float64(run.Repeats), rate) / rate)
	if naptime := w.naptime(); naptime > 0 {
		least = (least/naptime + 1) * naptime
	}
	w.Driver.MeasureResidentsUntil(w.Server.Now() + least)
	for all.length < least || w.Driver.ResidentsLeft() > 0 {
		left := max(w.Driver.ResidentsLeft(), least-all.length, minLeadIn)
		all = all.plus(w.sampleUntil(w.Server.Now()+min(left, (all.length+left)/sim.Time(windows)), windows, &budget))
	}
	return []batch{all}
}

// idleAutovacuum warns of a measurement that ended before any table was due, and so shows nothing of what autovacuum costs.
func idleAutovacuum(p settings.Point, f *results.Figures) []string {
	if !p.RunsAutovacuum() || f.Throughput == 0 || f.PerTxn["vacuumed_pages"] > 0 {
		return nil
	}
	return []string{"autovacuum took no table during the measurement, so its cost is not in the figure; " +
		"give a table dead_rows, lower postgres.autovacuum_vacuum_scale_factor, or set a longer run.duration"}
}
