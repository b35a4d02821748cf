//go:build amd64 || arm64

package probe

const hasSpinDelay = true

// spinDelay runs the instruction of PostgreSQL's SPIN_DELAY at least once. Go has no name for it, so it is in assembly.
func spinDelay(times int)
