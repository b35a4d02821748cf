package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/agnivade/levenshtein"
)

func overview() string {
	var text strings.Builder
	text.WriteString("bufsim simulates PostgreSQL's buffer manager on many-core machines.\n\n")
	text.WriteString("Usage: bufsim COMMAND [FLAGS]\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(&text, "  %-11s %s\n", c.name, c.summary)
	}
	text.WriteString("\nSCENARIO is a TOML file or the name of a bundled scenario; bufsim list names them.\n")
	text.WriteString("bufsim COMMAND --help shows flags and examples, bufsim --version the version.")
	return text.String()
}

// printHelp describes the command that args names, or all of them.
func printHelp(w io.Writer, args []string) error {
	if len(args) == 0 {
		_, err := fmt.Fprintln(w, overview())
		return err
	}
	c, err := findCommand(args[0])
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Usage: bufsim %s\n\n%s.\n", strings.TrimSpace(c.name+" "+c.arguments), c.summary)
	if c.details != "" {
		text += "\n" + unindented(c.details, "")
	}
	if flags, _ := c.flags(); flags.HasFlags() {
		text += "\nFlags:\n" + flags.FlagUsagesWrapped(100)
	}
	_, err = io.WriteString(w, text+"\nExamples:\n"+unindented(c.examples, "  "))
	return err
}

// unindented puts a margin in place of the tabs that a text has in the source.
func unindented(text, margin string) (lines string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines += margin + strings.TrimSpace(line) + "\n"
	}
	return lines
}

func findCommand(name string) (command, error) {
	hint, nearest := "bufsim --help lists the commands", 3 // edits; so many make another word
	for _, c := range commands() {
		if c.name == name {
			return c, nil
		}
		if edits := levenshtein.ComputeDistance(c.name, name); edits < nearest {
			hint, nearest = "did you mean "+c.name+"?", edits
		}
	}
	name, _, _ = strings.Cut(name, "=") // a misplaced --dsn= may hold a password
	return command{}, badInput(fmt.Errorf("unknown command %q (%s)", name, hint))
}
