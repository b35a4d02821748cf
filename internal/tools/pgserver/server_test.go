package pgserver

import (
	"errors"
	"os"
	"testing"
)

func TestServerTakesSettingsAndLeavesNothingBehind(t *testing.T) {
	t.Setenv("PGOPTIONS", "-c work_mem=7MB")
	server, err := Start(t.Context(), "work_mem=3MB")
	if errors.Is(err, ErrNotInstalled) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	got, err := server.Run(t.Context(), "psql", "-XAt", "-c", "SHOW work_mem", "-c", "SHOW listen_addresses")
	if want := "3MB\n\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(server.folder); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s is still there: %v", server.folder, err)
	}
}
