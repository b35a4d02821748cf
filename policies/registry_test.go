package policies

import (
	"fmt"
	"strings"
	"testing"
)

func TestRegisterNamesWhatIsWrongWithADesign(t *testing.T) {
	for want, design := range map[string]Design{
		"already a policy": lruDesign,
		"lower-case":       {Name: "My Policy", New: lruDesign.New},
		"New function":     {Name: "mine"},
		"Low to High":      {Name: "mine", New: lruDesign.New, Options: []Option{{Name: "draws", Default: 1}}},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the panic was %q, want one with %q", got, want)
				}
			}()
			Register(design)
		}()
	}
}
