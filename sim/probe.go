package sim

// probe is an observer's own timer. It is kept out of the tree, so that it is
// no step and cannot change where a run ends.
type probe struct {
	due  Time
	look func() Time
}

// Probe calls look now, and then after each delay that look returns, between
// the timers that fire. look must change nothing. A nil look ends the probing.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (l *Loop) Probe(look func() (delay Time)) {
	l.probe = nil
	if look != nil {
		l.probe = &probe{l.now, look}
	}
}

func (l *Loop) probeBefore(end Time) {
	for p := l.probe; p.due < end; {
		l.now = p.due
		p.due += max(p.look(), 1)
	}
}
