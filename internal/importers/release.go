package importers

import (
	"regexp"
	"strconv"
)

// release is a major release as a number, such as 9.6 or 15; zero is an unknown one.
type release float64

var versionStart = regexp.MustCompile(`^([7-9]\.\d|[1-9]\d)`)

// majorRelease turns 9.5.3 into 9.5, and 15.18 or 19devel into 15 and 19.
func majorRelease(version string) release {
	number, _ := strconv.ParseFloat(versionStart.FindString(version), 64)
	return release(number)
}

func (r release) String() string {
	if r < 10 {
		return strconv.FormatFloat(float64(r), 'f', 1, 64)
	}
	return strconv.Itoa(int(r))
}

// era is the releases from first to last.
type era struct{ first, last release }

var anyRelease = era{0, 100}

func since(r release) era   { return era{r, anyRelease.last} }
func until(r release) era   { return era{anyRelease.first, r} }
func exactly(r release) era { return era{r, r} }

func (e era) has(r release) bool      { return e.first <= r && r <= e.last }
func (e era) overlaps(other era) bool { return e.first <= other.last && other.first <= e.last }

// narrowed returns the releases that are in both eras, or e if there are none.
func (e era) narrowed(other era) era {
	if !e.overlaps(other) {
		return e
	}
	return era{max(e.first, other.first), min(e.last, other.last)}
}

func (e era) String() string {
	switch {
	case e.first == e.last:
		return e.last.String()
	case e.first == anyRelease.first:
		return e.last.String() + " or earlier"
	case e.last == anyRelease.last:
		return e.first.String() + " or later"
	}
	return e.first.String() + " to " + e.last.String()
}

// addRelease returns the releases that the server can be.
func (d *draft) addRelease(config serverConfig) era {
	stated, logged := config.release(), d.baseline().era
	possible, source := logged, "a guess"
	switch {
	case stated != 0:
		possible, source = exactly(stated), "from the server's settings"
		if !logged.has(stated) {
			d.warn("the settings are from PostgreSQL %s, but pgbench's output is from %s; check postgres.release", stated, logged)
		}
	case logged.first == logged.last:
		source = "from pgbench's output"
	case logged == anyRelease:
		d.note("No input names the PostgreSQL release, so it is %s; SHOW ALL would name it.", d.likeliest(logged))
	default:
		d.note("No input names the PostgreSQL release. pgbench's wording is that of %s, so it is %s; SHOW ALL would name it.", logged, d.likeliest(logged))
	}
	chosen := d.likeliest(possible)
	d.postgres.set("release", d.bundledRelease(chosen), source)
	for _, v := range d.variants {
		if v.hasOwnRelease = v.era != logged && !v.era.has(chosen); v.hasOwnRelease {
			comment := ""
			if v.era.first != v.era.last {
				comment = "a guess: pgbench's wording is that of " + v.era.String()
			}
			v.table.set("postgres.release", d.bundledRelease(d.likeliest(v.era)), comment)
		}
	}
	return possible
}

// likeliest returns the release of an era that is nearest to the default one.
func (d *draft) likeliest(e era) release {
	return max(e.first, min(e.last, majorRelease(d.defaults.Postgres.Release)))
}

// bundledRelease returns the last bundled release up to wanted, or else the first.
func (d *draft) bundledRelease(wanted release) string {
	releases := bundled("release") // oldest first, and 15 before 15.0
	chosen := releases[0].Name
	for _, entry := range releases {
		if r := majorRelease(entry.Name); majorRelease(chosen) < r && r <= wanted {
			chosen = entry.Name
		}
	}
	if majorRelease(chosen) != wanted {
		d.warn("PostgreSQL %s is not bundled; %s stands in for it", wanted, chosen)
	}
	return chosen
}
