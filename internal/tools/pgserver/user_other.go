//go:build !unix

package pgserver

import (
	"fmt"
	"syscall"
)

func giveToServerUser(string) (*syscall.SysProcAttr, error) {
	return nil, fmt.Errorf("%w that can be run without Unix signals", ErrNotInstalled)
}
