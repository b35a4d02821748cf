package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/live"
	"github.com/bufsim/bufsim/internal/pgscript"
)

// databaseFlags are those of init that read a live database.
type databaseFlags struct {
	flags            *pflag.FlagSet
	dsn, protocol    *string
	scripts, defined *[]string
	watch            *time.Duration
}

func defineDatabaseFlags(flags *pflag.FlagSet) databaseFlags {
	return databaseFlags{
		flags:    flags,
		dsn:      flags.String("dsn", "", "libpq's connection `string` for a database of release 12 or later, which is only read; PG variables supply what it leaves out"),
		scripts:  flags.StringArray("script", nil, "`file[@weight]` with a pgbench script, or the name of a builtin one; repeatable. With none, pg_stat_statements gives the load"),
		defined:  flags.StringArray("define", nil, "`name=value` for the scripts, as pgbench -D; repeatable"),
		protocol: flags.String("protocol", "prepared", "`mode` in which the scripts run, as pgbench -M: prepared, simple or extended"),
		watch:    flags.Duration("watch", 0, "count the server's activity for this `time`, such as 30s, and not since its statistics were reset"),
	}
}

// mistypedDSN matches the part of pflag's complaint about -dsn=... that would repeat a password.
var mistypedDSN = regexp.MustCompile(`(?s)( in -[^=]*)=.*(?i:password|://).*`)

func (f databaseFlags) check(args []string) error {
	hasSecret := func(arg string) bool { return strings.Contains(arg, "://") || strings.Contains(arg, "password=") }
	if len(args) > 0 && f.flags.Changed("dsn") || slices.ContainsFunc(args, hasSecret) {
		return errors.New("put --dsn before the connection string and quotes around it, and a flag such as --script before each file")
	}
	for _, name := range []string{"script", "define", "protocol", "watch"} {
		if f.flags.Changed(name) && !f.flags.Changed("dsn") {
			return fmt.Errorf(`--%s needs a database; give --dsn, or --dsn "" to go by the PG variables alone`, name)
		}
		if f.flags.Changed(name) && len(*f.scripts) == 0 && (name == "define" || name == "protocol") {
			return fmt.Errorf("--%s is for the scripts; give --script too", name)
		}
	}
	if !slices.Contains([]string{"prepared", "simple", "extended"}, strings.ToLower(*f.protocol)) {
		return errors.New("--protocol must be prepared, simple or extended")
	}
	if *f.watch < 0 {
		return errors.New("--watch must be a time such as 30s")
	}
	return nil
}

// splitWeight leaves an @ that is part of a file's name.
func splitWeight(argument string) (path, weight string) {
	if _, err := os.Stat(argument); err != nil {
		if at := strings.LastIndex(argument, "@"); at >= 0 {
			return argument[:at], argument[at+1:]
		}
	}
	return argument, "1"
}

func (f databaseFlags) paths() (paths []string) {
	for _, argument := range *f.scripts {
		path, _ := splitWeight(argument)
		paths = append(paths, path)
	}
	return paths
}

// read returns nil without --dsn.
func (f databaseFlags) read(ctx context.Context) (*live.Database, error) {
	if !f.flags.Changed("dsn") {
		return nil, nil
	}
	request := live.Request{DSN: *f.dsn, Defined: map[string]string{}, Simple: !strings.EqualFold(*f.protocol, "prepared"), Watch: *f.watch}
	var mistakes []error
	for _, definition := range *f.defined {
		name, value, hasValue := strings.Cut(definition, "=")
		if request.Defined[name] = value; !hasValue {
			mistakes = append(mistakes, errors.New("write --define name=value, such as scale=100"))
		}
	}
	for _, argument := range *f.scripts {
		script, err := readScript(argument)
		if mistakes = append(mistakes, err); script.Weight > 0 {
			request.Scripts = append(request.Scripts, script)
		}
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	if len(*f.scripts) > 0 && len(request.Scripts) == 0 {
		return nil, errors.New("give at least one --script a weight above 0")
	}
	return live.Import(ctx, request)
}

func readScript(argument string) (script live.Script, err error) {
	const mostWeight = 1e9
	path, weight := splitWeight(argument)
	if script.Weight, err = strconv.ParseFloat(weight, 64); err != nil || !(script.Weight >= 0 && script.Weight <= mostWeight) {
		return script, fmt.Errorf("%s: no such file, and what follows its @ is no weight; write FILE@9, with a number from 0 to 1000000000", argument)
	}
	file, err := readToolOutput(path)
	text := file.Text()
	if builtin, is := pgscript.Builtins[path]; is && errors.Is(err, os.ErrNotExist) {
		text = builtin
	} else if err != nil {
		return script, err
	}
	script.Script, err = pgscript.Parse(path, text)
	return script, err
}
