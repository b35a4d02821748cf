package settings

// Origin says what a point's settings owe to its scenario, and not to the presets.
type Origin struct {
	OwnMachine, OwnWorkload bool
	// CalibratedAt is the nearest client count at which the scenario's own values were fitted, or 0 if they were not.
	CalibratedAt int
}

// Alternative is another value for a setting that nobody has measured, and the user has not chosen.
type Alternative struct {
	Key, Value string
	Apply      func(*Setup)
}
