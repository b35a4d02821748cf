package live

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The tests that need a server are in package cli.

func TestConditionsAreCutIntoClauses(t *testing.T) {
	for condition, want := range map[string][]clause{
		`(t.id = $1)`: {{"id", "=", "$1"}},
		`(("a b"."x = y" >= ($1 + 1)) AND (("a b".code)::text = ') AND ('::text))`: {{`"x = y"`, ">=", "($1 + 1)"}, {"code", "=", "') AND ('::text"}},
		`(lower(u.name) = ANY (ARRAY[$1, $2]))`:                                    {{"lower(u.name)", "=", "ANY (ARRAY[$1, $2])"}},
		`((t.a = 1) OR (t.b = 2))`:                                                 nil,
		``:                                                                         nil,
	} {
		if got := clausesOf(condition); !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", condition, got, want)
		}
	}
}

func TestTheColumnsThatAnUpdateSetsAreFound(t *testing.T) {
	target := &table{Columns: []column{{Name: "a"}, {Name: "b"}, {Name: `"C d"`}}}
	for sql, want := range map[string][]string{
		`UPDATE t SET a = b + 1 WHERE b = 2`:                                        {"a"},
		`update t set B=greatest(a, 1), "C d" = ', a = 1' returning a = 1`:          {`"C d"`, "b"},
		`UPDATE t SET (a, b) = (SELECT 1, 2 FROM u WHERE x = 1)`:                    {"a", "b"},
		`WITH w AS (UPDATE t SET a = 1) SELECT 1, b = 2`:                            {"a"},
		`INSERT INTO t (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET b = excluded.a`: {"b"},
	} {
		if got := slices.Sorted(maps.Keys((&execution{sql: sql}).assignedValues(target))); !slices.Equal(got, want) {
			t.Errorf("%s sets %q, want %q", sql, got, want)
		}
	}
}

func TestDealtHandsHaveTheRightMeans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amounts := rapid.SliceOf(rapid.Float64Range(0, 50)).Draw(t, "amounts")
		hands := deal(amounts)
		for i, amount := range amounts {
			var mean float64
			for _, h := range hands {
				if mean += h.share * float64(h.counts[i]); math.Abs(float64(h.counts[i])-amount) > 1 {
					t.Fatalf("%v is dealt as %d", amount, h.counts[i])
				}
			}
			if !(math.Abs(mean-amount) < 1e-3) || len(hands) > len(amounts)+1 {
				t.Fatalf("%v has a mean of %v in %d hands", amount, mean, len(hands))
			}
		}
	})
}
