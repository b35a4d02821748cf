package pgserver

import (
	"errors"
	"testing"
)

// StartFor starts a server that lasts as long as a test. It skips the test if PostgreSQL is not installed.
func StartFor(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	server, err := Start(tb.Context(), settings...)
	if errors.Is(err, ErrNotInstalled) {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := server.Stop(); err != nil {
			tb.Error(err)
		}
	})
	return server
}
