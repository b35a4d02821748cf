package cli

import (
	"fmt"
	"os"
	"path/filepath"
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
				commands = append(commands, strings.Fields(strings.ReplaceAll(args, "'", "")))
			}
		}
	}
	return commands
}

// briefly makes the commands that simulate take a moment instead of a minute.
var briefly = strings.Fields("--set run.repeats=1 --set run.min_transactions=300 --set run.max_steps=20000 " +
	"--set postgres.shared_buffers=16MB --set postgres.bgwriter_delay=10ms")

const firstTutorial = "../../docs/tutorial/1-compare-two-designs.md"

func TestTheDocumentedCommandsRun(t *testing.T) {
	readme := slices.Concat(documentedCommands(t, "../../README.md"), documentedCommands(t, firstTutorial))
	fromLog := documentedCommands(t, "../../docs/tutorial/3-from-a-pgbench-log.md")
	if len(readme) == 0 || len(fromLog) != 5 {
		t.Fatalf("the README has %d commands and the third tutorial %d, not five", len(readme), len(fromLog))
	}
	folder := t.TempDir()
	_, scenario, _ := strings.Cut(readTestFile(t, firstTutorial), "```toml\n")
	scenario, _, _ = strings.Cut(scenario, "```")
	writeTestFile(t, filepath.Join(folder, "idea.toml"), scenario)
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

const commandsHead = `# Commands

This page has each command's help, and ` + "`go test ./internal/cli -update`" + ` writes it. A SCENARIO is a TOML file or the name
of a bundled one. Results go to standard output, and notes, warnings and progress to standard error.

| Exit status | Meaning |
|---|---|
| %d | The command did its work. |
| %d | A point failed or was impossible, or a file could not be written. |
| %d | The input was refused before anything was simulated. That includes a point that is too large for the host's memory, an output folder that is unwritable or in use, and an output that would overwrite an input. |
| %d | The command was interrupted. |
`

func TestThePageOfCommandsIsCurrent(t *testing.T) {
	page := fmt.Sprintf(commandsHead, exitDone, exitFailed, exitBadInput, exitInterrupted)
	for _, c := range commands() {
		page += fmt.Sprintf("\n## %s\n\n```text\n%s```\n", c.name, mustInvoke(t, c.name, "--help").stdout)
	}
	expectGolden(t, "../../../docs/reference/commands.md", page)
}
