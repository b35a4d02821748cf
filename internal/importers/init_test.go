package importers

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/bufsim/bufsim/scenarios"
)

func saved(text string) File {
	file, _ := Read("in", strings.NewReader(text))
	return file
}

// waysToSave are changes to a file that must not change what is read from it.
var waysToSave = map[string]func(string) string{
	"as printed": func(s string) string { return s },
	"Notepad":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	"PowerShell": func(s string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(s, "\n", "\r\n"))) {
			data = append(data, byte(unit), byte(unit>>8))
		}
		return string(data)
	},
	"quoted in a mail": func(s string) string {
		return "Hi all,\nAndr\xe9 wrote:\n> " + strings.ReplaceAll(s, "\n", "\n> ") + "\nBest regards\n"
	},
	"from a web page": func(s string) string { return "```\n" + strings.ReplaceAll(s, " ", "\u00a0") + "\n```" },
	"by script(1)":    func(s string) string { return "\x1b[32m$\x1b[0m cat it\r\n\x1b[?2004l" + s + "$ exit\n" },
}

// made runs Init and loads its scenario, which must draw no warning of its own.
func made(t *testing.T, in Inputs) (Result, *scenarios.Scenario) {
	t.Helper()
	result, err := Init(in)
	if err != nil {
		t.Fatal(err)
	}
	scenario, err := parse(result.TOML)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, result.TOML)
	}
	if len(scenario.Warnings) > 0 {
		t.Fatalf("%q in:\n%s", scenario.Warnings, result.TOML)
	}
	return result, scenario
}

func wantRemarks(t *testing.T, remarks []string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !slices.ContainsFunc(remarks, func(remark string) bool { return strings.Contains(remark, want) }) {
			t.Errorf("no %q in %q", want, remarks)
		}
	}
}

// wantNoWarnings allows for the greetings around a quotation, which are not understood.
func wantNoWarnings(t *testing.T, result Result, way string) {
	t.Helper()
	if way == "quoted in a mail" {
		wantWarnings(t, result, "2 lines left out: not understood")
	} else {
		wantWarnings(t, result)
	}
}

// wantWarnings requires these warnings and no others. An empty text stands for none.
func wantWarnings(t *testing.T, result Result, wanted ...string) {
	t.Helper()
	wanted = slices.DeleteFunc(wanted, func(want string) bool { return want == "" })
	if len(result.Warnings) != len(wanted) {
		t.Errorf("got the warnings %q, want %q", result.Warnings, wanted)
	}
	wantRemarks(t, result.Warnings, wanted...)
}

func wantRefusal(t *testing.T, in Inputs, want string) {
	t.Helper()
	if _, err := Init(in); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// faultyDraft matches the parser's complaints about how a scenario is written, which is Init's doing.
var faultyDraft = regexp.MustCompile(`(?m)^scenario:\d+: (not TOML|this line is not TOML|unknown key|\S+ is already set|this (variant|measurement))`)

// checkFuzzed requires a refusal that names its cause, or a scenario that loads.
func checkFuzzed(t *testing.T, in Inputs) {
	result, err := Init(in)
	if err != nil {
		if !strings.HasPrefix(err.Error(), "in:") && !strings.Contains(err.Error(), "cannot simulate") {
			t.Errorf("the error names no file: %v", err)
		}
		if faultyDraft.MatchString(err.Error()) {
			t.Errorf("Init wrote a faulty scenario: %v", err)
		}
		return
	}
	if _, err := parse(result.TOML); err != nil {
		t.Errorf("%v in:\n%s", err, result.TOML)
	}
}

func TestStarterLoadsWithItsExamplesUncommented(t *testing.T) {
	result, _ := made(t, Inputs{})
	text := result.TOML
	for _, start := range []string{"[[", "name =", "variant =", "postgres.", "clients =", "throughput ="} {
		text = strings.ReplaceAll(text, "\n# "+start, "\n"+start)
	}
	scenario, err := parse(text)
	if err != nil || len(scenario.Variants) != 2 || scenario.Points[0].Measured == nil {
		t.Errorf("%v in:\n%s", err, text)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	names := []string{`a"\`, "=1+1", "a|b <script> 速い", "x\n[run]\nseed = 7"}
	var in Inputs
	for _, name := range names {
		log, _ := Read("log\n[run]\nseed = 7", strings.NewReader(pgbenchRun(`"]\ #`, 10, 4, 100)))
		in.Logs = append(in.Logs, Log{name, log})
	}
	in.Lscpu = new(saved(strings.Replace(xeon, "Intel(R)", `"\`+"\x07", 1)))
	_, scenario := made(t, in)
	for i, name := range names {
		if got, want := scenario.Variants[i].Name, strings.ReplaceAll(name, "\n", "?"); got != want {
			t.Errorf("variant %q became %q", want, got)
		}
	}
	if !strings.Contains(scenario.Title, `"\ Xeon`) || scenario.Points[0].Run.Seed == 7 {
		t.Errorf("title %q, seed %d", scenario.Title, scenario.Points[0].Run.Seed)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestLimits(t *testing.T) {
	if _, err := Read("big", endless{}); !strings.Contains(fmt.Sprint(err), "limit of 16 MB") {
		t.Errorf("got %v", err)
	}
	short := "number of clients: 1\ntps = 5 (without initial connection time)\n"
	wantRefusal(t, logOf(strings.Repeat(short, maxRuns+1)), "limit of 10000 runs")
	wantRefusal(t, logOf(pgbenchRun(selectOnly, 1, 20_000, 5)), "cannot simulate")
}
