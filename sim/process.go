package sim

import (
	"fmt"
	"iter"
	"runtime/debug"
)

// Process runs a function as a coroutine, so that a simulated program can be
// straight-line code that pauses while simulated time passes.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Process struct {
	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool
}

// killed unwinds the stack of a process that is paused when it is killed.
type killed struct{}

// NewProcess returns a process that starts body when it is first resumed.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func NewProcess(body func()) *Process {
	p := &Process{}
	p.next, p.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			switch cause := recover().(type) {
			case nil, killed:
			case fault:
				panic(cause)
			default:
				// The panic goes on in whoever resumed the process, whose stack does not show where it began.
				panic(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			}
		}()
		p.yield = yield
		body()
	})
	return p
}

// Resume runs the process until it pauses, and reports false if it has ended instead.
func (p *Process) Resume() bool {
	_, alive := p.next()
	return alive
}

// Pause, called by the body, returns to whoever resumed the process.
func (p *Process) Pause() {
	if !p.yield(struct{}{}) {
		panic(killed{})
	}
}

// Kill frees a process that has not ended.
func (p *Process) Kill() { p.stop() }
