package presets

import (
	"bytes"
	"encoding/csv"
	"io/fs"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/remark"
	"github.com/bufsim/bufsim/internal/settings"
)

// ensembleFile has a row for each fitted constant: its preset's file, its key, and its value in each member. The calibration writes it.
const ensembleFile = "ensemble.csv"

func (l *Library) readEnsemble() ([][]string, error) {
	text, err := fs.ReadFile(l.files, ensembleFile)
	if err != nil {
		return nil, err
	}
	return csv.NewReader(bytes.NewReader(text)).ReadAll()
}

// EnsembleMember returns what a member of the ensemble has in place of the fitted constants under a user's settings.
func (l *Library) EnsembleMember(user keys.Layer, member int) ([]settings.Alternative, error) {
	rows, err := l.ensemble()
	if err != nil {
		return nil, err
	}
	defaults, err := l.Under(user)
	if err != nil {
		return nil, err
	}
	var all []settings.Alternative
	r := l.Reader()
	for _, row := range rows[1:] {
		file, name, values := row[0]+".toml", "machine."+row[1], row[2:]
		if supplied := defaults.Find(name); supplied != nil && supplied.Written.At.Source == file && !user.Mentions(name) {
			value := values[member%len(values)]
			other := r.Setting(supplied.Key, document.Loose(remark.Place{Source: ensembleFile}, value, false))
			all = append(all, settings.Alternative{Key: name, Value: value, Apply: func(s *settings.Setup) { keys.Layer{other}.ApplyTo(keys.FieldsOf(s)) }})
		}
	}
	return all, r.Mistakes.Err()
}
