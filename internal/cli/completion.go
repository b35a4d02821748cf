package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/scenarios"
)

// completionCommand is a function because Go allows no variable to depend on
// itself, and completing needs the list of commands.
func completionCommand() command {
	return command{
		name:      "completion",
		arguments: "bash|zsh|fish",
		summary:   "Print a script that completes commands, flags, scenario names and keys",
		examples: `
			# In ~/.bashrc, or with zsh in ~/.zshrc after compinit
			source <(bufsim completion bash)
			bufsim completion fish > ~/.config/fish/completions/bufsim.fish`,
		define: defineCompletion,
	}
}

// The scripts only pass the line to "completion --line", so they never go out of date.
var completionScripts = map[string]string{
	"bash": `_bufsim() {
	local line=${COMP_LINE:0:COMP_POINT} IFS=$'\n'
	COMPREPLY=($("$1" completion --line "$line" 2>/dev/null))
	[[ $COMPREPLY == *= ]] && compopt -o nospace 2>/dev/null
	# bash replaces only what follows the last = of a word.
	local typed=${line##* }
	[[ $typed == *=* && $COMP_WORDBREAKS == *=* ]] && COMPREPLY=("${COMPREPLY[@]#"${typed%=*}="}")
	[[ $typed != -* && $3 != -* && $COMP_CWORD -gt 1 ]] && COMPREPLY+=($(compgen -f -X '!*.toml' -- "$typed"))
	return 0
}
complete -o default -F _bufsim bufsim
`,
	"zsh": `_bufsim() {
	local -a found=(${(f)"$($words[1] completion --line "${words[1,CURRENT]}" 2>/dev/null)"})
	compadd -S '' -- ${(M)found:#*=}
	compadd -- ${found:#*=}
	(( CURRENT > 2 )) && [[ $words[CURRENT-1] != --set ]] && _files
}
compdef _bufsim bufsim
`,
	"fish": `complete -c bufsim -a '(bufsim completion --line (commandline -cp) 2>/dev/null)'
`,
}

func defineCompletion(flags *pflag.FlagSet) action {
	line := flags.String("line", "", "print the words that could end this command `line`; the scripts call this")
	return func(_ context.Context, env *environment, args []string) error {
		var text string
		if flags.Changed("line") {
			for _, word := range completions(*line) {
				text += word + "\n"
			}
		} else if text = completionScripts[strings.Join(args, " ")]; text == "" {
			return badInput(errors.New("name one shell: bash, zsh or fish"))
		}
		_, err := io.WriteString(env.stdout, text)
		return err
	}
}

// completions returns the words that could replace the last of line.
func completions(line string) []string {
	words := strings.Fields(line + "|") // the mark makes a word of an empty end
	typed, before := strings.TrimSuffix(words[len(words)-1], "|"), words[:len(words)-1]
	return slices.DeleteFunc(candidates(before, typed), func(word string) bool { return !strings.HasPrefix(word, typed) })
}

func candidates(before []string, typed string) (words []string) {
	if len(before) < 2 || before[1] == "help" {
		for _, c := range commands() {
			words = append(words, c.name)
		}
		return append(words, "--help", "--version")
	}
	c, err := findCommand(before[1])
	if err != nil {
		return nil
	}
	flags, _ := c.flags()
	if name, isFlag := strings.CutPrefix(before[len(before)-1], "--"); isFlag {
		if flag := flags.Lookup(name); flag != nil && flag.NoOptDefVal == "" {
			return flagValues(flag, before, typed)
		}
	}
	switch {
	case strings.HasPrefix(typed, "-"):
		flags.VisitAll(func(flag *pflag.Flag) { words = append(words, "--"+flag.Name) })
		return append(words, "--help")
	case strings.Contains(c.arguments, "SCENARIO"):
		return scenarioNames()
	case c.name == "completion":
		return slices.Sorted(maps.Keys(completionScripts))
	}
	return nil
}

// presetKinds has the keys whose values are names in the catalog.
var presetKinds = map[string]string{
	"machine.preset": "machine", "postgres.release": "release", "postgres.policy": "policy", "workload.preset": "workload",
	"machine.disk.preset": "disk", "machine.wal_disk.preset": "disk",
}

func flagValues(flag *pflag.Flag, before []string, typed string) (words []string) {
	switch flag.Name {
	case "set":
		if key, _, hasValue := strings.Cut(typed, "="); hasValue {
			return catalogNames(presetKinds[key], key+"=")
		}
		for _, key := range scenarios.Keys() {
			words = append(words, key+"=")
		}
		return words
	case "machine":
		return catalogNames("machine", "")
	case "x":
		return append(scenarios.Keys(), "clients")
	case "y", "overlay":
		return append(scenarios.Keys(), "clients", "variant")
	case "variant":
		for _, word := range before[2:] {
			if isScenario := strings.HasSuffix(word, ".toml") || slices.Contains(scenarioNames(), word); !isScenario {
				continue
			}
			if scenario, err := scenarios.Load(word, scenarios.Overrides{}); err == nil {
				for _, variant := range scenario.Variants {
					words = append(words, variant.Name)
				}
			}
		}
		// A file may come from anyone, and bash inserts a word without quotes.
		return slices.DeleteFunc(words, func(name string) bool { return !plainWord.MatchString(name) })
	}
	return slices.Clone(flag.Annotations[choicesAnnotation])
}

func scenarioNames() []string {
	return append(catalogNames("scenario", ""), catalogNames("curve", "")...)
}
