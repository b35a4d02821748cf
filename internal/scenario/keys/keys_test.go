package keys

import (
	"testing"
)

func TestEveryKeyHasHelp(t *testing.T) {
	var check func(keys *Table)
	check = func(keys *Table) {
		for _, k := range keys.keys {
			if k.help == "" {
				t.Errorf("%s has no help tag", k.Name)
			}
			if k.entry != nil {
				check(k.entry)
			}
		}
	}
	check(Setup)
}
