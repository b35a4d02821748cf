// Package group lets one process make the updates of all who want the same
// exclusive lock, as ProcArrayGroupClearXid and TransactionGroupUpdateXidStatus do.
package group

import (
	"slices"

	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
)

// Updater makes one kind of update under an exclusive LWLock.
type Updater struct {
	// Grouped lets processes that find the lock busy form a group. Without it each waits for the lock.
	Grouped bool

	system *lock.System
	locks  *lock.LWLocks
	apply  func(holder, member *cpu.Task)

	head    *cache.Array
	wait    cpu.Activity
	pending []*cpu.Task // the list; its first member leads
	key     int64       // of the list's members
	members []member    // by task

	push cpu.Action
}

type member struct {
	role role
	led  []*cpu.Task // the last group that it led
}

type role int

const (
	alone role = iota
	leader
	follower
)

// New returns an Updater whose followers wait on "IPC:" and the name.
//
// apply makes member's update in the program of holder, which holds the lock
// and may Sync. It finds what to do in state that member left before it called Update.
func New(system *lock.System, name string, locks *lock.LWLocks, apply func(holder, member *cpu.Task)) *Updater {
	u := &Updater{
		system: system, locks: locks, apply: apply,
		head: system.Memory.NewArray(name, 1, 4), wait: system.Machine.Activity("IPC:" + name),
	}
	u.push = u.pushSelf
	system.Machine.Checker.Share("the group of "+name, &u.pending, &u.members)
	return u
}

// Update has t's update made under lock i, by t or by a leader. Only those with
// the same key form a group, and they must mean the same lock.
func (u *Updater) Update(t *cpu.Task, i int, key int64) {
	if !u.Grouped || !u.locks.TryAcquire(t, i, lock.Exclusive) {
		switch u.join(t, key) {
		case follower:
			return
		case leader:
			u.lead(t, i)
			return
		}
		u.locks.Acquire(t, i, lock.Exclusive)
	}
	u.apply(t, t)
	u.locks.Release(t, i)
}

// join returns t's role, and for a follower only once its update is made.
func (u *Updater) join(t *cpu.Task, key int64) role {
	if !u.Grouped {
		return alone
	}
	t.Do(u.push, 0, int(key))
	t.Sync()
	return u.members[t.ID].role
}

func (u *Updater) pushSelf(t *cpu.Task, _, key int) {
	if !u.head.Access(t, 0, cache.CAS) {
		return
	}
	for len(u.members) <= t.ID {
		u.members = append(u.members, member{})
	}
	self := &u.members[t.ID]
	switch {
	case len(u.pending) == 0:
		self.role, u.key = leader, int64(key)
	case int64(key) == u.key:
		self.role = follower
		t.NoteWait(u.wait, u.pending[0])
		t.AwaitNext(u.wait)
	default:
		self.role = alone
		return
	}
	u.pending = append(u.pending, t)
}

func (u *Updater) lead(t *cpu.Task, i int) {
	u.locks.QueueAcquire(t, i, lock.Exclusive)
	u.head.Touch(t, 0, cache.Atomic)
	t.Sync()
	group := u.pending
	u.pending, u.members[t.ID].led = u.members[t.ID].led[:0], group

	// The list is a stack, so the newest comes first.
	for _, m := range slices.Backward(group) {
		t.Delay(u.system.Memory.Transfer(m.Place, t.Place), cpu.Computing) // its PGPROC
		u.apply(t, m)
	}
	u.locks.Release(t, i)
	for _, m := range slices.Backward(group[1:]) {
		u.system.Post(t, m)
	}
}
