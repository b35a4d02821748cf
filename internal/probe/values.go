package probe

import (
	"cmp"
	"fmt"
	"math"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/kernel"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// addTimings turns what was timed into the values with which the model takes as long.
func (t *table) addTimings(all *timings) {
	t.addMemory(all)
	t.addTransfers(all)
	t.setTime("atomic", &t.machine.Atomic, all.atomic.reading())
	t.setTime("pause", &t.machine.Pause, all.pause.reading())
	t.addWakeUps(all)
	t.addIdleStates(all)
	t.addRead(all) // last, as the model's copy follows from its memory
}

func (t *table) addMemory(all *timings) {
	m := t.machine
	cache, local, far := all.cache.reading(), all.localMemory.reading(), all.farMemory.reading()
	if cmp.Or(cache.fault, local.fault) == nil && cache.time > local.time.Times(0.7) {
		cache.fault = fmt.Errorf("%s is nearly memory's latency, so others have filled the cache", rounded(cache.time))
	}
	switch far.fault = cmp.Or(far.fault, local.fault); {
	case far.fault != nil:
	case all.farIsSameSocket: // the model puts such a node a third of the way
		far.how = fmt.Sprintf("%s; from the %s of another node of the socket", far.how, rounded(far.time))
		far.time = local.time + 3*max(far.time-local.time, 0)
	case far.time < local.time.Times(1.1):
		far.fault = fmt.Errorf("%s is about the local latency, so memory does not lie on the node that the kernel says", rounded(far.time))
	}
	t.setTime("l3_latency", &m.L3Latency, cache)
	t.setTime("memory_local", &m.MemoryLocal, local)
	if !t.setTime("memory_remote", &m.MemoryRemote, far) {
		t.raise("memory_remote", &m.MemoryRemote, m.MemoryLocal)
	}
}

func (t *table) addTransfers(all *timings) {
	m := t.machine
	near := all.transfer[sameL3].reading()
	if near.fault == nil && m.Virtual && near.time < m.L3Latency {
		near.fault = fmt.Errorf("%s is less than a read of the cache, so the CPUs are threads of one core", rounded(near.time))
	}
	t.setTime("transfer_l3", &m.TransferL3, near)
	if !t.setTime("transfer_socket", &m.TransferSocket, all.transfer[sameSocket].reading()) {
		t.raise("transfer_socket", &m.TransferSocket, m.TransferL3)
	}
	if !t.setTime("transfer_remote", &m.TransferRemote, all.transfer[remote].reading()) {
		t.raise("transfer_remote", &m.TransferRemote, m.TransferSocket)
	}
}

// addWakeUps follows the model, in which the sleeper's delay starts when the waker's call ends.
func (t *table) addWakeUps(all *timings) {
	m := t.machine
	call, whole := all.wakeCall.reading(), all.wakeUps[0].reading()
	call.fault = cmp.Or(whole.fault, call.fault) // waking a CPU that is not idle costs something else
	t.setTime("wake_call", &m.WakeCall, t.asWork(call))
	latency := reading{max(whole.time-call.time, 0), fmt.Sprintf("%s; %s with the call", whole.how, rounded(whole.time)), call.fault}
	switch isMeasured := t.setTime("wake_latency", &m.WakeLatency, latency); {
	case m.Virtual && isMeasured:
		t.setTime("guest_wake", &m.GuestWake, reading{how: "as a part of wake_latency"})
	case m.Virtual:
		t.borrowed("guest_wake", "with wake_latency")
	}
}

// addIdleStates finds how much longer a wake-up takes after a long rest, and the rest that brings half of that.
// The waker keeps the socket awake, so only the core's own exit is timed.
func (t *table) addIdleStates(all *timings) {
	shallow, deep := all.wakeUps[0].reading(), all.wakeUps[len(rests)-1].reading()
	exit := reading{max(deep.time-shallow.time, 0), deep.how, cmp.Or(shallow.fault, deep.fault)}
	residency := reading{how: "the rest after which a wake-up takes half of idle_exit longer", fault: exit.fault}
	switch {
	case exit.fault != nil:
	case exit.time <= shallow.time/5:
		residency.fault = absent("a long rest makes no difference")
	default:
		residency.time = restThatTakes(shallow.time+exit.time/2, all)
	}
	t.setTime("idle_exit", &t.machine.IdleExit, exit)
	t.setTime("idle_residency", &t.machine.IdleResidency, residency)
}

// restThatTakes interpolates between the rests. It takes noisy ones too: around this rest a core sleeps deeply only at times.
func restThatTakes(wakeUp sim.Time, all *timings) sim.Time {
	shorter, quicker := rests[0], median(all.wakeUps[0].rounds)
	for i, rest := range rests {
		if all.wakeUps[i].rounds == nil {
			continue
		}
		took := median(all.wakeUps[i].rounds)
		if took > wakeUp {
			return shorter.Times(math.Pow(float64(rest)/float64(shorter), float64(wakeUp-quicker)/float64(took-quicker)))
		}
		shorter, quicker = rest, took
	}
	return shorter
}

// addRead leaves to the call what the model's copy does not account for, but no less than a call that copies one byte.
// A copy that is quicker than the preset's must have more lines under way.
func (t *table) addRead(all *timings) {
	const mostOverlap = 1000
	m, bare, page := t.machine, all.readByte.reading(), all.readPage.reading()
	fault := cmp.Or(page.fault, bare.fault)
	if took := page.time - bare.time; fault == nil && 0 < took && took < kernel.PageCopy(m) {
		m.CopyOverlap = min(int(math.Round(float64(m.CopyOverlap)*float64(kernel.PageCopy(m))/float64(took))), mostOverlap)
		t.measured("copy_overlap", fmt.Sprintf("a page takes %s more than a byte", rounded(took)))
	}
	copying := kernel.PageCopy(m)
	call := reading{time: max(page.time-copying, bare.time), fault: fault}
	call.how = fmt.Sprintf("%s; a page takes %s, and %s in the model", page.how, rounded(page.time), rounded(call.time+copying))
	t.setTime("read_call", &t.machine.ReadCall, t.asWork(call))
}

// asWork converts the time of a system call, which the model takes as work at speed 1.
func (t *table) asWork(r reading) reading {
	if t.machine.Speed != 1 {
		r.time, r.how = r.time.Times(t.machine.Speed), fmt.Sprintf("%s; %s times speed", r.how, rounded(r.time))
	}
	return r
}

// setTime reports whether the reading was good enough to replace the preset's value.
func (t *table) setTime(key string, field *sim.Time, r reading) bool {
	r.time = rounded(r.time)
	_, low, high, _ := keys.Numeric(settings.Point{Setup: t.setup}, keyPrefix+key)
	if r.fault == nil && (float64(r.time) < low || float64(r.time) > high) {
		r.fault = fmt.Errorf("%s is outside the key's range", r.time)
	}
	if r.fault != nil {
		t.failed(key, r.fault)
		return false
	}
	*field = r.time
	t.measured(key, r.how)
	return true
}

// raise keeps a borrowed time from making what is far quicker than what is near.
func (t *table) raise(key string, field *sim.Time, nearer sim.Time) {
	if *field < nearer {
		t.marks[key] += fmt.Sprintf("; raised from %s to the nearer figure", *field)
		*field = nearer
	}
}

func rounded(time sim.Time) sim.Time { return sim.Time(exact.Round(float64(time), 3)) }
