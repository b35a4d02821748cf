package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
)

// documentedCommands returns the arguments of each line in a page's code blocks that runs bufsim.
func documentedCommands(t *testing.T, page string) (commands [][]string) {
	inBlock := false
	for line := range strings.Lines(readTestFile(t, page)) {
		inBlock = inBlock != strings.HasPrefix(line, "```")
		line, _, _ = strings.Cut(line, " #")
		for _, program := range []string{"bufsim ", "go run ./cmd/bufsim "} {
			if args, found := strings.CutPrefix(line, program); found && inBlock {
				commands = append(commands, strings.Fields(args))
			}
		}
	}
	return commands
}

// briefly makes the commands that simulate take a moment instead of a minute.
var briefly = strings.Fields("--set run.repeats=1 --set run.min_transactions=300 --set run.max_steps=20000 " +
	"--set postgres.shared_buffers=16MB --set postgres.bgwriter_delay=10ms")

func TestTheDocumentedCommandsRun(t *testing.T) {
	readme, fromLog := documentedCommands(t, "../../README.md"), documentedCommands(t, "../../docs/tutorial/3-from-a-pgbench-log.md")
	if len(readme) == 0 || len(fromLog) != 5 {
		t.Fatalf("the README has %d commands and from-a-log.md %d, not five", len(readme), len(fromLog))
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../docs/tutorial/samples")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	runBriefly(t, slices.Concat(readme, fromLog))
}

func TestTheTutorialExplainsARunningDatabaseInFourCommands(t *testing.T) {
	tutorial := documentedCommands(t, "../../docs/tutorial/2-from-a-database.md")
	if len(tutorial) != 4 {
		t.Fatalf("the tutorial has %d commands", len(tutorial))
	}
	server := startServer(t, "shared_buffers=16MB")
	server.sql("postgres", "CREATE ROLE app LOGIN", "CREATE DATABASE bench OWNER app")
	server.run("pgbench", "-iq", "-U", "app", "bench")
	t.Setenv("PGHOST", server.Host())
	t.Setenv("PGUSER", "app")
	t.Chdir(t.TempDir())
	tutorial[0][slices.Index(tutorial[0], "--watch")+1] = "100ms"
	expectIn(t, runBriefly(t, tutorial), "PostgreSQL 18 on epyc-96", "Making")
}

// runBriefly runs the commands in turn, and returns the output of the last.
func runBriefly(t *testing.T, commands [][]string) (stdout string) {
	model := experiment.NewModel()
	for _, args := range commands {
		redirect := ""
		if i := slices.Index(args, ">"); i >= 0 {
			args, redirect = args[:i], args[i+1]
		}
		if slices.Contains([]string{"run", "calibrate", "explain"}, args[0]) {
			args = slices.Concat(args, briefly)
		}
		got := invokeWith(t.Context(), model, args...)
		if got.status != exitDone || got.stdout == "" {
			t.Fatalf("bufsim %s: exit status %d\n%s", strings.Join(args, " "), got.status, got.stderr)
		}
		if stdout = got.stdout; redirect != "" {
			writeTestFile(t, redirect, stdout)
		}
	}
	return stdout
}

func TestThePageOfCommandsListsEachOnce(t *testing.T) {
	page := readTestFile(t, "../../docs/commands.md")
	for _, c := range commands() {
		row := "\n| `" + strings.TrimSpace(c.name+" "+strings.ReplaceAll(c.arguments, "|", `\|`)) + "` |"
		if n := strings.Count(page, row); n != 1 {
			t.Errorf("%d rows start with %q", n, row[1:])
		}
	}
}
