package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

func TestTransactionsTooLongToMeasureAreRefused(t *testing.T) {
	const text = `
		clients = 1
		[[workload.table]]
		name = "t"
		rows = 6_100_000_000
		[[workload.transaction]]
		statements = [{ scan = "t" }]`
	_, err := Parse("long.toml", []byte(text), Overrides{})
	if want := "visits up to 100000000 rows or pages"; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%q is not in: %v", want, err)
	}
	if _, err := Parse("long.toml", []byte(text), Overrides{Set: []string{"run.max_steps=21000000000"}}); err != nil {
		t.Errorf("raising run.max_steps as the message says does not help: %v", err)
	}
}
