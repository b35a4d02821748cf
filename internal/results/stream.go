package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxPiece bounds each point of a results file, and all that is not points. A point
// with the most tables and indexes that a workload may have takes about 10 MB.
const MaxPiece = 64 << 20

var errLargePiece = fmt.Errorf("a point, or all that is not points, is larger than the limit of %d MB", MaxPiece>>20)

// readByPoints reads results of any length, and stops at the first piece that is wrong or too large.
func readByPoints(name string, stream io.Reader) (File, error) {
	text := &io.LimitedReader{R: transform.NewReader(stream, unicode.BOMOverride(transform.Nop)), N: MaxPiece}
	d := &pointDecoder{json.NewDecoder(text), text}
	r := new(Results)
	err := d.results(r)
	switch {
	case err != nil && text.N == 0:
		err = fmt.Errorf("%s: %w", name, errLargePiece)
	case err != nil:
		err = fmt.Errorf("%s: after byte %d: not a whole results.json as bufsim run writes it: %w", name, d.InputOffset(), err)
	}
	return r.accept(name, err)
}

type pointDecoder struct {
	*json.Decoder
	allowance *io.LimitedReader
}

func (d *pointDecoder) results(r *Results) error {
	if err := d.expect('{'); err != nil {
		return err
	}
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return err
		}
		if key == "points" {
			err = d.points(r)
		} else {
			err = d.field(r, fmt.Sprint(key))
		}
		if err != nil {
			return err
		}
	}
	if err := d.expect('}'); err != nil {
		return err
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) || d.allowance.N == 0 {
		return errors.New("something follows its end")
	}
	return nil
}

// field decodes one value as an object of its own, so that the tags of Results decide where it goes.
func (d *pointDecoder) field(r *Results, key string) error {
	var value json.RawMessage
	if err := d.Decode(&value); err != nil {
		return err
	}
	object, err := json.Marshal(map[string]json.RawMessage{key: value})
	if err != nil {
		return err
	}
	return json.Unmarshal(object, r)
}

func (d *pointDecoder) points(r *Results) error {
	if err := d.expect('['); err != nil {
		return err
	}
	left := d.allowance.N
	for r.Points = []Point{}; d.More(); {
		if len(r.Points) == MaxPoints {
			return errManyPoints
		}
		d.allowance.N = MaxPiece
		var p Point
		if err := d.Decode(&p); err != nil {
			return err
		}
		r.Points = append(r.Points, p)
	}
	if err := d.expect(']'); err != nil {
		return err
	}
	d.allowance.N = left
	return nil
}

func (d *pointDecoder) expect(wanted json.Delim) error {
	token, err := d.Token()
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err == nil && token != wanted {
		return fmt.Errorf("%v is missing", wanted)
	}
	return err
}
