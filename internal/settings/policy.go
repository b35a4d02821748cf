package settings

// PolicyTraits is what the rest of bufsim must know of a replacement policy. The zero value is safe for any.
type PolicyTraits struct {
	// SweepsUsageCounts says that it lowers usage counts under the clock hand, and takes the empty buffers that it meets there.
	// Only then does the background writer clean ahead of it, and do clock_hand, freelist and the NUMA keys apply.
	SweepsUsageCounts bool
	// Stateless says that it remembers nothing outside the headers and the hand, which saves memory and warm-up.
	Stateless bool
	// SettlesInOneTurn says that its hit ratio is steady once it has replaced the pool once. Others get eight turns.
	SettlesInOneTurn bool
}

var policyTraits = map[string]PolicyTraits{}

// DeclarePolicy is for the registry of policies, which this package cannot import.
func DeclarePolicy(name string, traits PolicyTraits) { policyTraits[name] = traits }

// Traits returns those of the chosen policy.
func (r *Replacement) Traits() PolicyTraits { return policyTraits[r.Policy] }
