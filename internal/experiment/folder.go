package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// Folder is an output folder that no other bufsim is writing to.
type Folder struct {
	Path string
	lock *flock.Flock
}

// OpenFolder creates and locks a folder, and makes sure that the named files
// can be written there, so that nobody finds out after a night of simulating.
func OpenFolder(path string, names ...string) (*Folder, error) {
	unwritable := func(err error) error {
		return fmt.Errorf("cannot write to the output folder %s: %w; choose another with --out", path, err)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, unwritable(err)
	}
	// The lock ends with the process, even on kill -9. Its file stays, because
	// removing it would let two later runs lock two different files.
	f := &Folder{path, flock.New(filepath.Join(path, ".bufsim.lock"), flock.SetPermissions(0o666))}
	switch locked, err := f.lock.TryLock(); {
	case errors.Is(err, errors.ErrUnsupported): // some cluster file systems have no locks
	case err != nil:
		return nil, unwritable(err)
	case !locked:
		return nil, fmt.Errorf("another bufsim is writing to %s; wait for it, or choose another folder with --out", path)
	}
	if err := f.probe(names); err != nil {
		f.Close()
		return nil, unwritable(err)
	}
	return f, nil
}

const probeFile = ".bufsim.probe"

func (f *Folder) probe(names []string) error {
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(f.Path, name)); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder", name)
		}
	}
	if err := f.Write(probeFile, []byte{0}); err != nil {
		return err
	}
	return os.Remove(filepath.Join(f.Path, probeFile))
}

// Write puts a file in the folder, whole or not at all.
func (f *Folder) Write(name string, data []byte) error {
	return WriteWhole(filepath.Join(f.Path, name), data)
}

// Close lets other runs use the folder.
func (f *Folder) Close() error { return f.lock.Unlock() }

// WriteWhole writes a file under another name, then renames it. That name is
// a fixed one, so the next attempt reuses what a crash leaves.
func WriteWhole(path string, data []byte) error {
	partial := partialPath(path)
	file, err := os.Create(partial)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		os.Remove(partial)
	}
	return err
}

const partialEnding = ".bufsim-partial"

func partialPath(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+partialEnding)
}

// PathsWritten returns all that is replaced or removed in writing the named files to a folder.
func PathsWritten(folder string, names ...string) (paths []string) {
	for _, name := range slices.Concat(names, []string{probeFile}) {
		path := filepath.Join(folder, name)
		paths = append(paths, path, partialPath(path))
	}
	return paths
}
