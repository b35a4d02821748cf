package experiment

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// SavedPoints holds the finished points of an unfinished run, a file for each.
// The name of their folder is made from the scenario and the program, so after
// a change to either they are simply not found.
type SavedPoints struct {
	dir    string
	points int
}

// SavedPoints returns the place in f for the points of s.
func (f *Folder) SavedPoints(s *scenarios.Scenario) (*SavedPoints, error) {
	scenario, err := scenarioFingerprint(s)
	if err != nil {
		return nil, err
	}
	program, err := programFingerprint()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(f.Path, "unfinished", scenario+"-"+program)
	return &SavedPoints{dir, len(s.Points)}, os.MkdirAll(dir, 0o777)
}

func (s *SavedPoints) path(position int) string {
	return filepath.Join(s.dir, strconv.Itoa(position)+".json")
}

func (s *SavedPoints) save(position int, figures *results.Figures) error {
	data, err := json.Marshal(figures)
	if err != nil {
		return err
	}
	return WriteWhole(s.path(position), data)
}

// load returns nil for a point that is absent or damaged, which is then simulated again.
func (s *SavedPoints) load(position int) *results.Figures {
	if info, err := os.Stat(s.path(position)); err != nil || info.Size() > results.MaxPiece {
		return nil
	}
	var figures *results.Figures
	data, err := os.ReadFile(s.path(position))
	if err != nil || json.Unmarshal(data, &figures) != nil || figures == nil || figures.Warnings == nil || figures.Check() != nil {
		return nil
	}
	return figures
}

// Discard removes the points, once the results are safely written. It removes
// nothing else: a folder that holds any other file stays. s may be nil.
func (s *SavedPoints) Discard() {
	if s == nil {
		return
	}
	for position := range s.points {
		os.Remove(s.path(position))
	}
	os.Remove(s.dir)
	os.Remove(filepath.Dir(s.dir))
}
