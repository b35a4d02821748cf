package scenarios

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
)

func parse(t testing.TB, text string, o Overrides) *Scenario {
	t.Helper()
	s, err := Parse("test.toml", []byte(text), o)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return s
}

func namesOf(kind string) []string {
	var names []string
	for _, entry := range Catalog() {
		if entry.Kind == kind {
			names = append(names, entry.Name)
		}
	}
	return names
}

// defaultsUnder returns what the bundled files supply beneath some settings.
func defaultsUnder(t *testing.T, text string) keys.Layer {
	t.Helper()
	r := bundled.Reader()
	user, _ := r.Layer("", document.Parse("test.toml", text, &r.Mistakes).Children)
	defaults, err := bundled.Under(user)
	if err != nil {
		t.Fatal(err)
	}
	return defaults
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestEveryMixOfPresetsGivesEveryKeyAValue(t *testing.T) {
	missing := map[string]string{}
	for _, machine := range namesOf("machine") {
		for _, release := range namesOf("release") {
			for _, workload := range namesOf("workload") {
				mix := fmt.Sprintf("machine.preset = %q\npostgres.release = %q\nworkload.preset = %q", machine, release, workload)
				parse(t, "clients = 1\n"+mix, Overrides{})
				defaults := defaultsUnder(t, mix)
				for _, k := range keys.Setup.All() {
					isOptions := k.Of(&settings.Setup{}).Kind() == reflect.Map
					if !defaults.Mentions(k.Name) && !isOptions && !k.ChoosesPart() {
						missing[k.Name] = mix
					}
				}
			}
		}
	}
	wantEqual(t, "keys with no default", missing, map[string]string{})
}

func TestBundledScenariosLoadWithoutWarnings(t *testing.T) {
	for _, name := range append(namesOf("scenario"), namesOf("curve")...) {
		s, err := Load(name, Overrides{})
		if err != nil {
			t.Error(err)
			continue
		}
		wantEqual(t, name+": warnings", s.Warnings, nil)
		wantEqual(t, "name", s.Name, name)
	}
}

func TestCatalog(t *testing.T) {
	for _, entry := range Catalog() {
		if entry.Summary == "" {
			t.Errorf("%s %s has no summary", entry.Kind, entry.Name)
		}
	}
	releases := namesOf("release")
	wantEqual(t, "the release after 9.6", releases[slices.Index(releases, "9.6")+1], "10")
}

func TestEveryMachineHasAnEnsemble(t *testing.T) {
	for _, machine := range bundled.Names("machines") {
		all, err := parse(t, "clients = 1", Overrides{Machine: machine}).Points[0].Alternatives(0)
		if err != nil || len(all) < 2 {
			t.Errorf("%s has %d alternatives: %v", machine, len(all), err)
		}
	}
}

func TestAMajorReleaseMeansItsLatestMinor(t *testing.T) {
	for release, scans := range map[string]bool{`"15"`: false, `15`: false, `"15.0"`: true, `"11"`: true} {
		wantEqual(t, release, parse(t, "postgres.release = "+release, Overrides{}).Points[0].Postgres.LWLockQueueScan, scans)
	}
}
