package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/importers"
)

var initCommand = command{
	name:    "init",
	summary: "Print a scenario made from a live database, or from lscpu, settings and pgbench output",
	details: `
		Files may be UTF-8, UTF-16 or Windows-1252, quoted in a mail or surrounded by other text. The limits
		are 16 MB for a file, 5,000 lines for --lscpu and 10,000 runs in all. A line that is not understood
		is named but never repeated, as it may hold a password.

		--conf also reads ALTER SYSTEM commands, but follows no include. --pgbench reads releases 8.0 to 18;
		before 14 it infers the release from the wording, and -C from the two tps figures, which fails
		before 8.4. --dsn refuses hostaddr, and scripts with \shell or \setshell.`,
	examples: `
		# A starter to edit
		bufsim init > mine.toml
		# Your own machine, server and benchmark, ready for calibrate
		bufsim init --lscpu lscpu.txt --conf postgresql.conf --pgbench runs.log > mine.toml
		bufsim init --pgbench HEAD=head.log --pgbench patch=patch.log > mine.toml
		# A live database, with your pgbench scripts or from pg_stat_statements
		bufsim init --dsn "host=staging dbname=shop" --script browse.sql@9 --script buy.sql > shop.toml
		bufsim init --dsn postgresql://me@staging/shop --watch 30s > shop.toml`,
	define: defineInit,
}

func defineInit(flags *pflag.FlagSet) action {
	lscpu := flags.StringArray("lscpu", nil, "`file` with the output of lscpu or lscpu -J; - is standard input")
	configs := flags.StringArray("conf", nil, "`file` that is postgresql.conf, or the output of SHOW ALL or pg_settings; repeatable, and the last wins")
	logs := flags.StringArray("pgbench", nil, "`[variant=]file` with the output of any number of runs; repeatable, and the first variant is the baseline")
	database := defineDatabaseFlags(flags)
	quiet := quietFlag(flags)
	return func(ctx context.Context, env *environment, args []string) error {
		if err := database.check(args); err != nil {
			return badInput(err)
		}
		if len(args) > 0 {
			return badInput(fmt.Errorf("put --lscpu, --conf or --pgbench before each file, such as %q", args[0]))
		}
		paths := slices.Concat(*lscpu, *configs, database.paths())
		for _, argument := range *logs {
			_, path := splitVariant(argument)
			paths = append(paths, path)
		}
		if err := env.protect(paths); err != nil {
			return err
		}
		inputs, err := readInitInputs(*lscpu, *configs, *logs)
		if err != nil {
			return badInput(err)
		}
		if inputs.Database, err = database.read(ctx); err != nil {
			return badInput(err)
		}
		result, err := importers.Init(inputs)
		if err != nil {
			return badInput(err)
		}
		if _, err := io.WriteString(env.stdout, result.TOML); err != nil {
			return err
		}
		if isStarter := len(*lscpu)+len(*configs)+len(*logs) == 0 && inputs.Database == nil; !*quiet && !isStarter {
			for _, note := range result.Notes {
				fmt.Fprintln(env.stderr, "note:", note)
			}
		}
		env.warn(result.Warnings...)
		return nil
	}
}

func readInitInputs(lscpu, configs, logs []string) (in importers.Inputs, err error) {
	var mistakes []error
	read := func(path string) importers.File {
		file, err := readToolOutput(path)
		mistakes = append(mistakes, err)
		return file
	}
	if len(lscpu) > 1 {
		return in, errors.New("give --lscpu once: a scenario has one machine")
	}
	if len(lscpu) == 1 {
		in.Lscpu = new(read(lscpu[0]))
	}
	for _, path := range configs {
		in.Configs = append(in.Configs, read(path))
	}
	for _, argument := range logs {
		variant, path := splitVariant(argument)
		in.Logs = append(in.Logs, importers.Log{Variant: variant, File: read(path)})
	}
	return in, errors.Join(mistakes...)
}

func readToolOutput(path string) (importers.File, error) {
	if path == "-" {
		return importers.Read("standard input", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return importers.File{}, err
	}
	defer file.Close()
	return importers.Read(path, file)
}

// splitVariant takes the longest path that exists, since either side may hold
// an equals sign: pool=8GB=clients=64.log.
func splitVariant(argument string) (variant, path string) {
	for rest, more := argument, true; more; _, rest, more = strings.Cut(rest, "=") {
		if _, err := os.Stat(rest); err == nil || rest == "-" {
			return strings.TrimSuffix(argument[:len(argument)-len(rest)], "="), rest
		}
	}
	if variant, path, found := strings.Cut(argument, "="); found {
		return variant, path
	}
	return "", argument
}
