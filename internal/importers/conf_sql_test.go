package importers

import (
	"strings"
	"testing"
)

const (
	setPool   = "ALTER SYSTEM SET shared_buffers = '8GB';\n"
	setCommit = "ALTER SYSTEM SET synchronous_commit = off;\n"
)

// sameCommands all set shared_buffers to 8GB, and synchronous_commit to off.
var sameCommands = map[string]string{
	"a script":        setPool + setCommit + "SELECT pg_reload_conf();\n",
	"on one line":     "alter system set shared_buffers='8GB';alter system set synchronous_commit to 'off'; select pg_reload_conf();\n",
	"no semicolons":   strings.ReplaceAll(setPool+setCommit, ";", ""),
	"over lines":      "ALTER\nSYSTEM\nSET\nshared_buffers\nTO\n'8GB'\n;\nALTER SYSTEM\n-- why\n  SET synchronous_commit =\n off;\n",
	"quoted":          "ALTER SYSTEM SET \"shared_buffers\" = $$8GB$$;\nALTER SYSTEM SET synchronous_commit = E'off';\n",
	"comments":        "-- it's; tuned\n" + setPool + "ALTER SYSTEM /* a; b */ SET synchronous_commit = off; -- it's fast\n--ALTER SYSTEM RESET ALL;\n",
	"commented out":   setPool + setCommit + "/* not yet:\n/* nested */\nALTER SYSTEM RESET ALL;\nshared_buffers = 1GB\n*/\n",
	"tricky strings":  "ALTER SYSTEM SET log_line_prefix = '-- ; /* it''s # '; " + setPool + "ALTER SYSTEM SET search_path = a, 'b',\n c;\n" + setCommit,
	"from the shell":  "$ psql -c \"ALTER SYSTEM SET shared_buffers = '8GB'\"\nALTER SYSTEM\nsudo -u postgres psql -Xc 'ALTER SYSTEM SET synchronous_commit = off' -c 'CHECKPOINT'\n",
	"reset before":    "ALTER SYSTEM SET fsync = off;\nALTER SYSTEM RESET ALL;\n" + setPool + setCommit,
	"continued":       "db=# ALTER SYSTEM\ndb-# SET shared_buffers /* a\ndb*# b */ = '\ndb'# 8GB'\ndb-# \\g\nALTER SYSTEM\ndb=# " + setCommit,
	"taken back":      "db=# " + setPool + "db=# " + setCommit + "db=# ALTER SYSTEM RESET ALL\ndb-# \\r\nQuery buffer reset (cleared).\n",
	"reloaded":        "db=# " + setPool + "ALTER SYSTEM\nTime: 3.1 ms\ndb=# " + setCommit + "ALTER SYSTEM\ndb=# SELECT pg_reload_conf();\n pg_reload_conf\n------\n t\n(1 row)\n\ndb=#\n",
	"a here document": "$ psql <<EOF\n> " + setPool + "> " + setCommit + "> EOF\n",
}

func poolAndCommit(t *testing.T, texts ...string) (Result, string) {
	t.Helper()
	result, scenario := made(t, configOf(texts...))
	p := scenario.Points[0].Postgres
	if !p.Fsync {
		t.Error("fsync is off")
	}
	return result, sizeText(p.SharedBuffers.Bytes()) + " " + map[bool]string{true: "on", false: "off"}[bool(p.SynchronousCommit)]
}

func TestEveryWayToTypeCommandsGivesTheSame(t *testing.T) {
	for form, text := range sameCommands {
		for way, save := range waysToSave {
			t.Run(form+"/"+way, func(t *testing.T) {
				result, got := poolAndCommit(t, save(text))
				if got != "8GB off" {
					t.Errorf("got %s", got)
				}
				wantNoWarnings(t, result, way)
			})
		}
	}
}

func TestPromptsArePassedOver(t *testing.T) {
	for _, prompt := range []string{
		"shop=# ", "shop=> ", "shop=*# ", "shop=!> ", "shop^# ", "=# ", "shop=#", "my-db.2=# ", "my shop=# ", "Bücher=# ",
		"[local]:5432 me@shop=# ", "(me@[local]:5432) [shop] > ", "postgres@localhost:shop> ", "10:15:02 me@db1 shop # ",
	} {
		t.Run(prompt, func(t *testing.T) {
			result, got := poolAndCommit(t, prompt+setPool+"ALTER SYSTEM\n"+prompt+setCommit+"ALTER SYSTEM\n")
			if got != "8GB off" {
				t.Errorf("got %s", got)
			}
			wantWarnings(t, result)
		})
	}
}

func TestOnlyCommandsThatLastCount(t *testing.T) {
	const conf, shown = "shared_buffers = 1GB\n", "name,setting\nshared_buffers,1GB\nsynchronous_commit,off\n"
	for name, c := range map[string]struct {
		files         []string
		want, warning string
	}{
		"RESET":                   {[]string{setPool + setCommit + "ALTER SYSTEM RESET synchronous_commit;"}, "8GB on", ""},
		"TO DEFAULT":              {[]string{setPool + setCommit + "alter system set Synchronous_Commit to default"}, "8GB on", ""},
		"= DEFAULT":               {[]string{setPool + setCommit, "ALTER SYSTEM SET synchronous_commit=DEFAULT;"}, "8GB on", ""},
		"back to postgresql.conf": {[]string{conf, setPool + setPool + setCommit + "ALTER SYSTEM RESET ALL;"}, "1GB on", ""},
		"not postgresql.conf's":   {[]string{conf, "ALTER SYSTEM RESET shared_buffers;"}, "1GB on", ""},
		"postgresql.auto.conf's":  {[]string{conf, autoConfComment + "\nshared_buffers = '2GB'", "ALTER SYSTEM RESET ALL;"}, "1GB on", ""},
		"of unknown source":       {[]string{shown, "ALTER SYSTEM RESET synchronous_commit;"}, "1GB off", "in:1: line left out: RESET cannot"},
		"before a restart":        {[]string{setPool + shown}, "1GB off", "in:1: line left out: line 3 shows another shared_buffers"},
		"after a restart":         {[]string{strings.Replace(setPool, "8GB", "1024MB", 1) + shown}, "1GB off", ""},
		"refused":                 {[]string{setPool + "db=*# " + setCommit + "ERROR:  not in a transaction block\n"}, "8GB on", "in:2: line left out: the server refused"},
		"the second refused":      {[]string{strings.TrimSpace(setPool) + setCommit + "ALTER SYSTEM\nERROR:  no\n"}, "8GB on", "refused this change to synchronous_commit"},
		"another refused":         {[]string{setPool + "db=# SHOW nothing;\nERROR:  unrecognized\n"}, "8GB on", "in:3: line left out: an error"},
		"for a session":           {[]string{setPool + "SET synchronous_commit = off;\nSET\n"}, "8GB on", "in:2: line left out: it holds for one session"},
		"for a database":          {[]string{setPool + "ALTER DATABASE shop SET synchronous_commit TO off;"}, "8GB on", "in:2: line left out: it holds for one"},
		"misspelled":              {[]string{"ALTER SYTEM SET synchronous_commit = off;\n" + setPool}, "8GB on", "in:1: line left out: not understood; to set synchronous_commit"},
		"unfinished":              {[]string{"ALTER SYSTEM SET synchronous_commit TO\n" + setPool}, "8GB on", "in:1: line left out"},
		"behind a bare prompt":    {[]string{setPool + "ALTER SYSTEM\n# " + setCommit + "ALTER SYSTEM\n"}, "8GB on", "in:4: line left out: psql's echo"},
		"in another file":         {[]string{setPool + `\i more.sql`}, "8GB on", "in:2: line left out"},
	} {
		t.Run(name, func(t *testing.T) {
			result, got := poolAndCommit(t, c.files...)
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			wantWarnings(t, result, c.warning)
		})
	}
}

func TestUnendedSQLIsRefused(t *testing.T) {
	wantRefusal(t, configOf(setCommit+"ALTER SYSTEM SET shared_buffers = '8GB;\n"+setCommit), "in:2: a quote or comment")
	wantRefusal(t, configOf(setCommit+"/* later\n"+setPool), "in:2: a quote or comment")
}

func TestLinesNotUnderstoodAreNamedAndNeverQuoted(t *testing.T) {
	result, _ := made(t, configOf(setPool+strings.Repeat("the password is hunter2\n", 30)+
		"$ postgres -c fsync=off\n"+strings.Repeat("x", maxLineLength+1)))
	wantWarnings(t, result, "in:9, ...: 31 lines left out: not understood", "in:32: line left out: not understood; to set fsync")
	if strings.Contains(result.TOML, "hunter2") {
		t.Error(result.TOML)
	}
}
