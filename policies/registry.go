package policies

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
)

// All returns every policy, in the order that `bufsim list` shows.
func All() []Design {
	return append([]Design{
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
	}, registered...)
}

var registered []Design

func init() {
	for _, design := range All() {
		settings.DeclarePolicy(design.Name, design.Traits)
	}
}

// Register adds a policy from another package. Call it before any scenario is read.
// It panics if the design is incomplete or its name is taken, which is a mistake in the program.
func Register(design Design) {
	if _, taken := Find(design.Name); taken {
		panic(fmt.Sprintf("there is already a policy named %q", design.Name))
	}
	if fault := design.fault(); fault != "" {
		panic(fmt.Sprintf("policy %q %s", design.Name, fault))
	}
	design.Options = slices.Clone(design.Options)
	registered = append(registered, design)
	settings.DeclarePolicy(design.Name, design.Traits)
}

// Names stand in flags and in TOML keys, so they must need no quotes.
var policyName, optionName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`), regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (d Design) fault() string {
	switch {
	case !policyName.MatchString(d.Name):
		return "needs a name of lower-case letters, digits, dots, hyphens and underscores"
	case d.New == nil:
		return "needs a New function"
	}
	for _, o := range d.Options {
		if inRange := o.Low <= o.Default && o.Default <= o.High; !inRange || !optionName.MatchString(o.Name) {
			return fmt.Sprintf("has the option %q, which needs a name of lower-case letters, digits and underscores, and a default from Low to High", o.Name)
		}
	}
	return ""
}

// Design describes a replacement policy.
type Design struct {
	Name    string // in lower case
	Summary string
	Options []Option
	// ReplayOnly marks a policy that reads Backend.NextUse, which no server can know.
	ReplayOnly bool
	Traits     Traits
	// New returns a pointer to a struct, so that the soak can watch its fields.
	New func(*Env) Policy
}

// Traits is what the rest of bufsim must know of a policy. The zero value is safe for any; go doc ./internal/settings PolicyTraits has the fields.
type Traits = settings.PolicyTraits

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
