package pgscript

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/settings"
)

// play returns the queries of some turns, with their values filled in.
func play(text string, turns int) (sent []string, c *Client, err error) {
	script, err := Parse("s.sql", text)
	if err != nil {
		return nil, nil, err
	}
	c = NewClient(script, Variables{"given": Text("7"), "word": Text("secret")}, turns)
	for i := 0; i < turns && err == nil; i++ {
		err = c.Play(func(q *Query) error {
			sent = append(sent, q.Bind(c.Variables).Simple)
			return nil
		})
	}
	return sent, c, err
}

func mustPlay(t *testing.T, text string, turns int) ([]string, *Client) {
	t.Helper()
	sent, c, err := play(text, turns)
	if err != nil {
		t.Fatal(err)
	}
	return sent, c
}

func TestQueriesEndWherePgbenchEndsThem(t *testing.T) {
	for text, want := range map[string][]string{
		"SELECT 1; SELECT 2;\nSELECT\n3":                                                                {"SELECT 1", "SELECT 2", "SELECT\n3"},
		"SELECT ';', \";\", $$;$$, $a$ $$; $a$, E'\\';', 'a'';';":                                       {"SELECT ';', \";\", $$;$$, $a$ $$; $a$, E'\\';', 'a'';'"},
		"-- it's; a \\shell\nSELECT /* ; /* ' */ ; */ 1; -- last":                                       {"SELECT   1"},
		"SELECT 1 \\; SELECT 2 AS a \\gset\nSELECT '\\set';":                                            {"SELECT 1", "SELECT 2 AS a", "SELECT '\\set'"},
		"SELECT :given::int, ':given', a[1:given], :unset, 'a::b'":                                      {"SELECT 7::int, '7', a[17], :unset, 'a::b'"},
		"\\set a 1 + \\\n  2\n  \\SET b :a\u00a0* 2\nSELECT :b;;":                                       {"SELECT 6"},
		"\\if 0\nA;\n\\if 1\nB;\n\\endif\n\\elif :given = 7\nC;\n\\elif 1\nD;\n\\else\nE;\n\\endif\nF;": {"C", "F"},
	} {
		if got, _ := mustPlay(t, text, 1); !slices.Equal(got, want) {
			t.Errorf("%q sends %q, want %q", text, got, want)
		}
	}
}

// The results are those of pgbench 15's debug().
func TestExpressionsHavePgbenchsValues(t *testing.T) {
	for expression, want := range map[string]string{
		"1 + 2 * 3 - -4": "11", "7 / 2": "3", "7 / 2.0": "3.5", "-7 % 3": "-1", "1 << 4 | 1": "17", "~1 & 7": "6", "5 # 1": "4",
		"int(5.4 + 3.8)": "9", "greatest(1, 2.5, 2)": "2.5", "least(3, :given)": "3", "abs(-3)": "3", "pow(2, 10)": "1024", "mod(54, 32)": "22",
		"1 < 2 AND NOT 2 < 1": "true", "false OR NULL": "NULL", "1 + NULL": "NULL", "NULL IS NULL": "true", "1 IS NOT NULL": "true", "1 ISNULL": "false",
		"CASE WHEN 0 THEN 1 / 0 WHEN :given > 6 THEN 2 ELSE 3 END": "2", "1e3": "1000", ":scale": "1", "sqrt(16) * .5": "2", "false and 1 / 0": "false",
	} {
		if got, _ := mustPlay(t, "\\set x "+expression+"\n:x", 1); got[0] != want {
			t.Errorf("%s is %s, want %s", expression, got[0], want)
		}
	}
}

func TestASourceSurvivesArithmetic(t *testing.T) {
	uniform, zipfian := settings.Distribution{Shape: settings.Uniform}, settings.Distribution{Shape: settings.Zipfian, Parameter: 1.5}
	for expression, want := range map[string]Source{
		":given * 2":                                       {},
		"random(1, 100 * :scale)":                          {Distribution: uniform, Low: 1, High: 100, Count: 100, FromScale: true},
		"1001 - random_zipfian(1, 100, 1.5)":               {Distribution: zipfian, Low: 901, High: 1000, Count: 100},
		"1 + permute(random_zipfian(0, 99, 1.5), 100)":     {Distribution: zipfian, Low: 1, High: 100, Count: 100, Scattered: true},
		"1 + abs(hash(random_zipfian(1, 50, 1.5))) % 1000": {Distribution: zipfian, Low: 1, High: 1000, Count: 50, Scattered: true},
		"random(0, 9) * 100 + random(1, 100)":              {Distribution: uniform, Low: 1, High: 1000, Count: 1000},
		":client_id % 8 + 1":                               {Distribution: uniform, Low: 1, High: 8, Count: 8, PerClient: true},
		"(random(0, 255) | random(1, 3000)) % 3000":        {Distribution: settings.Distribution{Shape: settings.NURand, Parameter: 255}, High: 2999, Count: 3000},
	} {
		_, c := mustPlay(t, "\\set x "+expression+"\nSELECT", 1)
		got := c.Variables["x"].Source
		if got.Draw = 0; got != want {
			t.Errorf("%s: %s", expression, cmp.Diff(want, got))
		}
	}
}

func TestAFewTurnsGiveEachBranchItsShare(t *testing.T) {
	for condition, want := range map[string]float64{
		"random(1, 100) <= 7":                    0.07,
		"random_gaussian(1, 1000, 5) <= 400":     0.1587, // one deviation below the mean
		"random_exponential(1, 1000, 10) <= 100": 0.6321,
		"random_zipfian(1, 1000000, 2) = 1":      6 / (math.Pi * math.Pi),
	} {
		const turns = 300
		sent, _ := mustPlay(t, "\\if "+condition+"\nSELECT;\n\\endif", turns)
		if got := float64(len(sent)) / turns; !(math.Abs(got-want) <= 1.0/turns) {
			t.Errorf("%s holds in %.4f of the turns, want %.4f", condition, got, want)
		}
	}
}

func TestAMistakeHasItsLineAndNoneOfItsText(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1;\n\\shell echo secret":        `s.sql:2: bufsim never runs \shell`,
		"\\setshell x echo secret":              `s.sql:1: bufsim never runs \setshell`,
		"\\setrandom x 1 10":                    `write \set NAME random(LOW, HIGH)`,
		"\\secret":                              "s.sql:1: this is none of pgbench's meta-commands",
		"SELECT 1;\n\nSELECT 'secret;\n":        "s.sql:3: a quote or comment that starts here is never closed",
		"/*\n*/\n\\set x 1 + 'secret'":          "s.sql:3: the expression has a syntax error",
		"\\set x random(1,000, 5)":              "random has the wrong number of arguments",
		"\\set x secret(1)":                     "a function that pgbench does not have",
		"\\set x :word + 1\nSELECT":             "s.sql:1: the variable word holds text",
		"\\set x :other\nSELECT":                "--define other=VALUE",
		"\\set x 1 % 0\nSELECT":                 "divides by zero",
		"\\set x random(5, 1)\nSELECT":          "range is empty",
		"\\set x random_gaussian(1, 5, 1)\nA":   "must be between 2 and 1000",
		"\\set x 9223372036854775807 + 1\nA":    "out of range",
		"SELECT 1;\n\\if 1\nSELECT 2;":          `s.sql:2: this \if has no \endif`,
		"\\if 1\n\\else\n\\elif 1\n\\endif":     `s.sql:3: \elif cannot follow \else`,
		"\\set x 1\n\\gset":                     `\gset must follow an SQL command`,
		"-- nothing\n\\set x 1":                 "s.sql: the script has no SQL command",
		"\\set x " + strings.Repeat("(", 20000): "too long",
	} {
		if _, _, err := play(text, 1); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
}

func TestOnlyAVariableThatIsAValueCanBeAParameter(t *testing.T) {
	for text, want := range map[string]Bound{
		"SELECT :a + :a":     {Prepared: "SELECT $1 + $2"},
		"SELECT ':a'":        {Prepared: "SELECT '$1'", IsSimpleOnly: true},
		"TABLE t_:a":         {Prepared: "TABLE t_$1", IsSimpleOnly: true},
		"SELECT ':b', :c::d": {Prepared: "SELECT ':b', :c::d", Undefined: "c"},
	} {
		got := (&Query{text: text}).Bind(Variables{"a": Text("1")})
		if got.Prepared != want.Prepared || got.IsSimpleOnly != want.IsSimpleOnly || got.Undefined != want.Undefined {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}

func FuzzNoScriptPanics(f *testing.F) {
	for _, text := range Builtins {
		f.Add(text)
	}
	f.Add("\\set a permute(hash(random_zipfian(1, 9, 1.1)), 0.4) << -1\n\\if :a\n\\sleep :a ms\nA :a \\aset\n\\endif")
	f.Fuzz(func(t *testing.T, text string) {
		if _, _, err := play(text, 2); err != nil && !strings.HasPrefix(err.Error(), "s.sql:") {
			t.Errorf("%v names no file", err)
		}
		if len(Bare(text)) != len(text) {
			t.Errorf("Bare has moved the offsets of %q", text)
		}
	})
}
