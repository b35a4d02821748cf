package policies

// All returns every policy, in the order that `bufsim list` shows.
func All() []Design {
	return []Design{
		clockSweepDesign,
		arc80Design,
		twoQ80Design,
		lruDesign,
		fifoDesign,
		clockDesign,
		arcDesign,
		twoQDesign,
		sieveDesign,
		s3FIFODesign,
		optimalDesign,
	}
}

// Design describes a replacement policy.
type Design struct {
	Name    string // in lower case
	Summary string
	Options []Option
	// ReplayOnly marks a policy that reads Backend.NextUse, which no server can know.
	ReplayOnly bool
	New        func(*Env) Policy
}

// Option is a policy's own setting, a member of postgres.policy_options.
type Option struct {
	Name               string // in lower case
	Default, Low, High float64
}

// Find returns the policy with a name.
func Find(name string) (design Design, found bool) {
	for _, d := range All() {
		if d.Name == name {
			return d, true
		}
	}
	return Design{}, false
}
