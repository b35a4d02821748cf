package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/bufsim/bufsim/internal/savedtext"
)

// FileName is what a run calls its results in the output folder.
const FileName = "results.json"

// Locate returns the results file that path stands for: itself, or the one in that folder.
func Locate(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, FileName)
	}
	return path
}

// Read reads and checks a results file, or the one in the folder at path.
func Read(path string) (File, error) {
	path = Locate(path)
	stream, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer stream.Close()
	info, err := stream.Stat()
	switch {
	case err != nil:
		return File{}, err
	case !info.Mode().IsRegular():
		return readByPoints(path, stream)
	case info.Size() > MaxPiece:
		file, err := readByPoints(path, stream)
		if err != nil {
			err = fmt.Errorf("%w\n%s has %d MB; the limit is %d MB for each of at most %d points, and as much for the rest",
				err, path, info.Size()>>20, MaxPiece>>20, MaxPoints)
		}
		return file, err
	}
	data, err := io.ReadAll(stream) // as a whole, so that a message can name a line
	if err != nil {
		return File{}, err
	}
	return Parse(path, data)
}

// Parse reads and checks the text of a results file.
func Parse(name string, data []byte) (File, error) {
	data = []byte(savedtext.Decode(data)) // PowerShell's > saves UTF-16
	r := new(Results)
	err := json.Unmarshal(data, r)
	if err != nil {
		err = describeJSONError(name, data, err)
	}
	return r.accept(name, err)
}

// accept checks results that have been decoded, as far as that went.
func (r *Results) accept(name string, decodeErr error) (File, error) {
	switch {
	case r.Format > FormatVersion: // first, since another layout may not decode
		return File{}, fmt.Errorf("%s: its format is %d, and this bufsim reads format %d; use a newer one", name, r.Format, FormatVersion)
	case decodeErr != nil:
		return File{}, decodeErr
	}
	if err := r.check(); err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return File{name, r}, nil
}

func describeJSONError(name string, data []byte, err error) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not a whole results.json as bufsim run writes it: %w", name, lineAt(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("%s:%d: %s cannot be this %s", name, lineAt(mismatch.Offset), mismatch.Field, mismatch.Value)
	}
	return fmt.Errorf("%s: %w", name, errNotResults)
}

var (
	errNotResults = errors.New("not a results.json as bufsim run writes it")
	errManyPoints = fmt.Errorf("it has more points than the limit of %d", MaxPoints)
)

// check makes sure of all that tables, plots and Merge rely on.
func (r *Results) check() error {
	if r.Format != FormatVersion || len(r.Variants) == 0 || r.Points == nil {
		return fmt.Errorf("%w: it needs format, variants and points", errNotResults)
	}
	if len(r.Points) > MaxPoints {
		return errManyPoints
	}
	if s := r.Shard; s != nil {
		outside := func(position int) bool { return position < 0 || position >= s.Total }
		if s.Index < 1 || s.Index > s.Of || max(s.Of, s.Total) > MaxPoints || s.Total < 1 ||
			len(s.Positions) != len(r.Points) || slices.ContainsFunc(s.Positions, outside) {
			return errors.New("its shard does not describe its points")
		}
	}
	declared := map[string]bool{}
	for _, variant := range r.Variants {
		declared[variant.Name] = true
	}
	swept := map[string]bool{}
	for _, axis := range r.Sweep {
		for _, value := range axis.Values {
			swept[axis.Key+"="+Spell(value)] = true
		}
	}
	seen := map[string]bool{}
	for i := range r.Points {
		p := &r.Points[i]
		label, err := r.Label(p), p.check()
		switch {
		case !declared[p.Variant]:
			err = errors.New("its variant is not among the variants")
		case slices.ContainsFunc(r.Settings(p), func(setting string) bool { return !swept[setting] }):
			err = errors.New("its where is not in the sweep")
		case seen[label]:
			err = errors.New("it is there twice")
		}
		if err != nil {
			return fmt.Errorf("point %d (%s): %w", i+1, label, err)
		}
		seen[label] = true
	}
	return nil
}

func (p *Point) check() error {
	switch {
	case p.Clients < 1:
		return errors.New("clients must be 1 or more")
	case p.Measured != nil && !(p.Measured.Throughput > 0 && plausible(p.Measured.Throughput) && plausible(p.Measured.Runs...)):
		return errors.New("its measured throughput is out of range")
	case p.Failed() != (p.Error != ""):
		return errors.New("it needs either a throughput or an error")
	case p.Failed():
		return nil
	}
	return p.Check()
}

// Check reports figures that no simulation can give, NaN among them.
func (f *Figures) Check() error {
	if !plausible(f.Throughput, f.CI95[1]) || !plausible(f.Repeats...) || f.CI95[0] < -largestFigure {
		return fmt.Errorf("its throughput, %v, or its interval is out of range", f.Throughput)
	}
	if inside := f.CI95[0] <= f.Throughput && f.Throughput <= f.CI95[1]; !inside {
		return fmt.Errorf("its throughput, %v, is outside its interval, %v", f.Throughput, f.CI95)
	}
	return nil
}

const largestFigure = 1e15

func plausible(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(v >= 0 && v <= largestFigure) })
}
