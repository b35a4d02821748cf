package main

import (
	"os"
	"testing"
)

func TestTheReleasesAreDrawnFromTheRecord(t *testing.T) {
	p, rec := project{root: t.TempDir()}, must(project{root: "../../.."}.readRecord())(t)
	if err := p.drawReleases(t.Context(), must(allScenarios())(t), rec); err != nil {
		t.Fatal(err)
	}
	must(os.Stat(p.path(figuresFolder + "releases.png")))(t)
}
