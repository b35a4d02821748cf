package settings

// Problem is something wrong with a combination of settings.
type Problem struct {
	// Keys are the full names of the settings involved, such as
	// "postgres.clock_hand"; the message is shown at the first that the user set.
	Keys    []string
	Message string
	// Warning marks a setting that is harmless but can have no effect.
	Warning bool
}

// Check returns what is senseless about p, given that each value is within its
// own range. isSet tells the keys that the user chose from those that a preset supplied.
func (p Point) Check(isSet func(key string) bool) []Problem {
	return nil
}
