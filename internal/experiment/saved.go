package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// SavedPoints holds every point that this program has finished for an output folder, a file for each. A point's figures depend on
// nothing but its settings and the program, so those make the file's path, and any scenario that has the point again finds it.
type SavedPoints struct {
	dir string
	// writing keeps two variants with equal settings from writing one file at once.
	writing sync.Mutex
}

// SavedPoints returns the place in f for the points of this program.
func (f *Folder) SavedPoints() (*SavedPoints, error) {
	program, err := programFingerprint()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(f.Path, ".bufsim.points", program)
	return &SavedPoints{dir: dir}, os.MkdirAll(dir, 0o777)
}

func (s *SavedPoints) path(p settings.Point) (string, error) {
	name, err := fingerprint(p)
	return filepath.Join(s.dir, name+".json"), err
}

// errCannotSave ends a run, where any other error fails only its point.
var errCannotSave = errors.New("cannot save a point")

// save does nothing if s is nil.
func (s *SavedPoints) save(p settings.Point, figures *results.Figures) error {
	if s == nil {
		return nil
	}
	path, pathErr := s.path(p)
	data, err := json.Marshal(figures)
	if err = errors.Join(pathErr, err); err == nil {
		s.writing.Lock()
		defer s.writing.Unlock()
		err = WriteWhole(path, data)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errCannotSave, err)
	}
	return nil
}

// load returns nil if s is, and for a point that is absent or damaged, which is then simulated again.
func (s *SavedPoints) load(p settings.Point) *results.Figures {
	if s == nil {
		return nil
	}
	path, err := s.path(p)
	if err != nil {
		return nil
	}
	if info, err := os.Stat(path); err != nil || info.Size() > results.MaxPiece {
		return nil
	}
	var figures *results.Figures
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &figures) != nil || figures == nil || figures.Warnings == nil || figures.Check() != nil {
		return nil
	}
	return figures
}

var savedName = regexp.MustCompile(fmt.Sprintf(`^\.?[0-9a-f]{%d}\.json(%s)?$`, 2*fingerprintBytes, regexp.QuoteMeta(partialEnding)))

// DiscardOtherPrograms removes the points that other builds have saved, so that a folder does not grow with each
// change to a policy. It removes nothing else: a folder that holds any other file stays. s may be nil.
func (s *SavedPoints) DiscardOtherPrograms() {
	if s == nil {
		return
	}
	all := filepath.Dir(s.dir)
	programs, _ := os.ReadDir(all) // what cannot be read or removed only takes up room
	for _, program := range programs {
		dir := filepath.Join(all, program.Name())
		if dir == s.dir || !program.IsDir() {
			continue
		}
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			if savedName.MatchString(file.Name()) {
				os.Remove(filepath.Join(dir, file.Name()))
			}
		}
		os.Remove(dir)
	}
}
