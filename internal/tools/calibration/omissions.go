package main

import (
	_ "embed"
	"fmt"
	"regexp"

	"github.com/BurntSushi/toml"
)

//go:embed omissions.toml
var omissionsText string

// omission is a table of omissions.toml, which explains its keys.
type omission struct {
	Name, Set string
	Scenarios *regexp.Regexp
}

func parseOmissions(text string) ([]omission, error) {
	var file struct{ Omission []omission }
	meta, err := toml.Decode(text, &file)
	if err != nil {
		return nil, fmt.Errorf("omissions.toml: %w", err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("omissions.toml: unknown key %s", unknown[0])
	}
	for i, o := range file.Omission {
		if o.Name == "" || o.Set == "" || o.Scenarios == nil {
			return nil, fmt.Errorf("omissions.toml: table %d needs name, set and scenarios", i+1)
		}
	}
	return file.Omission, nil
}
