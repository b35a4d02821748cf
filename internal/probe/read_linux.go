package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"golang.org/x/sys/unix"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// cachedFile is a file that lies in the page cache, and a pool of as many buffers.
type cachedFile struct {
	file *os.File
	pool []byte
}

func (f *cachedFile) close() {
	f.file.Close()
	_ = unix.Munmap(f.pool) // it fails only for what is not mapped
}

func (f *cachedFile) pages() int { return len(f.pool) / int(settings.PageSize) }

func (f *cachedFile) buffer(i int) []byte {
	return f.pool[i*int(settings.PageSize):][:settings.PageSize]
}

// fillFile removes the file's name before it writes, so that nothing is left however the program ends.
func (s *realStopwatch) fillFile(ctx context.Context, home core, size settings.Bytes) error {
	file, err := os.CreateTemp("", "bufsim-probe-")
	if err != nil {
		return cannotWrite(err)
	}
	f := &cachedFile{file: file}
	s.file = f
	if err := os.Remove(file.Name()); err != nil {
		return cannotWrite(err)
	}
	if f.pool, err = mapMemory(size); err != nil {
		return err
	}
	return <-startOn(home.cpu, func() error {
		for i := 0; i < f.pages() && ctx.Err() == nil; i++ { // a page at a time, as PostgreSQL does: larger writes are cached in larger pieces
			page := f.buffer(i)
			page[0], page[len(page)-1] = 1, 1 // gives the buffer its memory
			if _, err := file.Write(page); err != nil {
				return cannotWrite(err)
			}
		}
		return ctx.Err()
	})
}

func cannotWrite(err error) error {
	return fmt.Errorf("cannot write a file in %s (%w); set TMPDIR", os.TempDir(), cmp.Or(errors.Unwrap(err), err))
}

// fileRead reads the start of a random page into a random buffer, so that neither is in the processor's caches.
func (s *realStopwatch) fileRead(t turn, cpu int, length settings.Bytes) (sim.Time, error) {
	const reads = 32
	f, descriptor := s.file, int(s.file.file.Fd())
	var failure error
	each, err := timeAlone(t, cpu, func() sim.Time {
		return timeEach(reads, func() {
			for range reads {
				offset := int64(rand.IntN(f.pages())) * int64(settings.PageSize)
				if _, err := unix.Pread(descriptor, f.buffer(rand.IntN(f.pages()))[:length], offset); err != nil {
					failure = fmt.Errorf("cannot read the temporary file: %w", err)
				}
			}
		})
	})
	return each, cmp.Or(failure, err)
}
