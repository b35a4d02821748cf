//go:build !linux

package probe

import "errors"

// ThisHost fails, since only Linux shows its topology and pins threads in the way that the probe needs.
func ThisHost() (*Host, error) {
	return nil, errors.New(`probe needs Linux; run it on the server, or start from one of "bufsim list machines"`)
}
