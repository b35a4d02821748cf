package importers

import (
	"cmp"
	"regexp"
)

// Before release 14 the only sign of -C is the gap between the two tps figures.
// It stands for the time that pgbench's threads spent connecting:
//
//	to 8.3      only at the start, which is none with -C
//	8.4 to 9.4  divided by the threads
//	9.5 to 13   divided by the clients (commit a16db3a07d)
var (
	timesOnlyTheStart = until(8.3)
	dividesByClients  = since(9.5)
)

// The seconds that one connection may take.
const (
	fastConnection = 0.0002
	slowConnection = 0.1
)

// slowStart is more seconds than a thread should need to connect its clients once.
func (r run) slowStart() float64 {
	return slowConnection * float64(r.clients) / float64(max(1, r.threads))
}

var unroundedTPS = regexp.MustCompile(`[.,]\d{6}$`)

func (s *summary) connectionFlaw(r run, pgbench era, processed, duration float64) string {
	including := readTPS(s.values[tpsIncluding])
	if including == 0 || !s.has(tpsExcluding) {
		return ""
	}
	processed = cmp.Or(processed, including*duration)
	seconds, threads := processed/including, float64(cmp.Or(r.threads, r.clients))

	share := 1 - including/r.tps // of a thread's time
	if pgbench.last <= timesOnlyTheStart.last && processed > 0 && share >= 0 && share*seconds < fastConnection/2 &&
		unroundedTPS.MatchString(s.values[tpsIncluding]) {
		return "it used -C: before 8.4, only then are its two tps figures the same"
	}
	// 9.4 and 9.5 print the same words. Read as 9.5's, a run with -C is mostly connecting, and no run is more than that.
	if byClients := share * float64(r.clients) / threads; pgbench.first >= dividesByClients.first ||
		pgbench.overlaps(dividesByClients) && byClients > 0.5 && byClients <= 1 {
		share = byClients
	}
	sufficesForEach := processed > 0 && share*seconds*threads/processed >= fastConnection
	if share > 1.0/3 || sufficesForEach && (share > 0.1 || share*seconds > 1+r.slowStart()) {
		return "much of its time went on connecting: it used -C, or was too short"
	}
	return ""
}
