package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const awkwardSchema = `
	CREATE ROLE app LOGIN PASSWORD 'right'; CREATE ROLE locked LOGIN PASSWORD 'right'; GRANT ALL ON SCHEMA public TO app; SET ROLE app;
	CREATE TABLE t (id serial PRIMARY KEY, secret text); INSERT INTO t (secret) SELECT 'private row' FROM generate_series(1, 20000);
	CREATE TABLE "T" (LIKE t INCLUDING INDEXES); INSERT INTO "T" TABLE t;
	CREATE TABLE "<b>'x"" |
]" (id int); INSERT INTO "<b>'x"" |
]" VALUES (1);
	CREATE TABLE t1 (LIKE t); CREATE TABLE t2 (LIKE t); INSERT INTO t1 VALUES (1); INSERT INTO t2 VALUES (1);
	-- A read-only transaction would not stop this function, which leaves its mark in the counters of another table.
	CREATE TABLE alarm AS SELECT 1 AS id;
	CREATE FUNCTION ring(int, int) RETURNS bool VOLATILE LANGUAGE plpgsql AS 'BEGIN PERFORM FROM alarm; RETURN true; END';
	CREATE OPERATOR === (FUNCTION = ring, LEFTARG = int, RIGHTARG = int);
	CREATE VIEW hidden AS SELECT id FROM t WHERE ring(id, id);
	CREATE TABLE guarded (id int PRIMARY KEY); INSERT INTO guarded SELECT generate_series(1, 5000);
	ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY rings ON guarded USING (ring(id, id));
	-- No plan shows these calls.
	CREATE VIEW listed AS VALUES (ring(1, 1)::int), (2); CREATE VIEW nested AS TABLE listed; CREATE VIEW limited AS SELECT id FROM t LIMIT ring(1, 1)::int;
	CREATE VIEW fatal AS VALUES (pg_terminate_backend(pg_backend_pid())::int), (2);
	CREATE TABLE veiled AS SELECT 1 AS id;
	ALTER TABLE veiled ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY lists ON veiled USING (id IN (TABLE nested));
	CREATE DOMAIN rung AS int CHECK (ring(VALUE, 1)); CREATE DOMAIN rung_again AS rung; CREATE TABLE typed (id int PRIMARY KEY, n rung_again);
	ANALYZE t, "T", guarded`

const dangerousScript = `
\set id random(1, 20000)
UPDATE t SET secret = 'private literal' WHERE id = :id RETURNING secret \gset
WITH gone AS (DELETE FROM t WHERE id = :id AND secret <> :secret RETURNING *) SELECT count(*) FROM gone;
INSERT INTO t (secret) VALUES ('private literal');
SELECT nextval('t_id_seq') AS next \gset
SELECT * INTO made FROM t WHERE id = :id;
SELECT * FROM t WHERE id = :id FOR UPDATE;
SELECT * FROM hidden WHERE id = :id;
SELECT * FROM t WHERE id = :id AND id === 1;
SELECT * FROM t WHERE id = :id LIMIT ring(1, 1)::int;
UPDATE t SET secret = '' WHERE id = :id AND ring(id, 1);
DELETE FROM guarded WHERE id = :id;
SELECT pg_advisory_lock(1), pg_terminate_backend(pg_backend_pid());
TRUNCATE t;
SELECT * FROM nested JOIN t ON id = column1 WHERE id < :id;
SELECT * FROM fatal JOIN t ON id = column1 WHERE id < :id;
SELECT * FROM limited WHERE id = :id;
SELECT * FROM veiled WHERE id = :id;
SELECT * FROM t WHERE id = :id AND id::rung > 0;
UPDATE t SET secret = '' WHERE id = :id::rung;
INSERT INTO typed VALUES (:id, :id);
`

func TestInitWithADatabase(t *testing.T) {
	rules := filepath.Join(os.TempDir(), fmt.Sprint("bufsim-hba-", os.Getpid())) // which the server's user can read
	writeTestFile(t, rules, "local all locked scram-sha-256\nlocal all all trust\n")
	defer os.Remove(rules)
	if err := os.Chmod(rules, 0o644); err != nil {
		t.Fatal(err)
	}
	server := startServer(t, "hba_file="+rules, "password_encryption=scram-sha-256")
	server.sql("postgres", awkwardSchema)
	t.Chdir(t.TempDir())
	dsn := server.dsn("postgres", "app")
	importing := func(t *testing.T, script string, more ...string) invocation {
		got := invokeWith(t.Context(), formulaModel, append([]string{"init", "--dsn", dsn, "--script", writeTestFile(t, "s.sql", script)}, more...)...)
		if strings.Contains(got.stdout+got.stderr, "private") {
			t.Errorf("a literal or a row has reached the output:\n%s%s", got.stdout, got.stderr)
		}
		return got
	}

	t.Run("changes nothing", func(t *testing.T) {
		const state = `SELECT (SELECT last_value FROM t_id_seq), (SELECT md5(string_agg(t::text || xmax, '')) FROM t), to_regclass('made'),
			txid_snapshot_xmax(txid_current_snapshot()), pg_stat_get_numscans('alarm'::regclass)`
		before := server.sql("postgres", state)
		got := importing(t, dangerousScript)
		got.expect(t, exitDone, "s.sql:15: TRUNCATE has no plan", "the function ring", "the function nextval")
		expectIn(t, got.stdout, `{ update = "t"`, `delete = "t", same_row = true`, `insert = "t"`, `lock = "update"`, `protocol = "prepared"`)
		if after := server.sql("postgres", state); after != before {
			t.Errorf("the database was %s, and is %s", before, after)
		}
	})

	t.Run("keeps names apart", func(t *testing.T) {
		got := importing(t, "SELECT * FROM t, \"T\" u, \"<b>'x\"\" |\n]\" WHERE t.id = 5 AND u.id = 6;")
		got.expect(t, exitDone)
		expectIn(t, got.stdout, `name = "public.t#`, `name = "public.T#`, `name = "<b>'x\" |?]"`)
		mustInvoke(t, "check", writeTestFile(t, "made.toml", got.stdout))
	})

	t.Run("reads what a script says of its keys", func(t *testing.T) {
		for script, want := range map[string]string{
			"\\set k random(1, 5000 * :scale)\nSELECT * FROM t WHERE id = :k;":                            ":scale is 4",
			"\\set k random_zipfian(5001, 10000, 1.3)\nSELECT * FROM t WHERE id = :k;":                    `keys = "zipfian(1.3)", from = 5000, among = 5000 }`,
			"\\set k random(1, 40000)\nSELECT * FROM t WHERE id = :k;":                                    "finds = 0.5, beyond_end = true",
			"\\set k random(1, 19000)\nSELECT id FROM t WHERE id BETWEEN :k AND :k + :n ORDER BY secret;": "range = 30",
			"\\set k 1 + :client_id % 4\nSELECT * FROM t WHERE id = :k;":                                  `own_group = "t"`,
			"\\set k random(1, 2)\nSELECT * FROM t:k;":                                                    `protocol = "simple"`,
			"SELECT * FROM t ORDER BY id DESC LIMIT 5;\n\\sleep 2 ms":                                     `think_time = "2ms"`,
			"\\startpipeline\nTABLE t1;\nTABLE t2;\n\\endpipeline":                                        "function = true",
		} {
			got := importing(t, script, "--define", "n=29")
			got.expect(t, exitDone)
			expectIn(t, got.stdout, want)
		}
	})

	t.Run("says what to do", func(t *testing.T) {
		expectOneLine := func(got invocation, want string) {
			t.Helper()
			if got.expect(t, exitBadInput, want); strings.Count(got.stderr, "\n") != 1 || strings.Contains(got.stderr, "private") || got.stdout != "" {
				t.Errorf("want one line that has no password, got:\n%s%s", got.stdout, got.stderr)
			}
		}
		for script, want := range map[string]string{
			"\nSELECT 'private' FROM nowhere;":       `s.sql:2: relation "nowhere" does not exist`,
			"SELECT * FROM t WHERE id = 'private';":  "SQLSTATE 22P02",
			"SELECT * FROM t WHERE secret::int = 1;": "SQLSTATE 22P02",
			"SELECT * FROM t 'private';":             "syntax error",
			"SELECT * FROM t WHERE id = :unset;":     "--define unset=VALUE",
			"BEGIN\nSELECT 'private';":               "ends with a semicolon",
			"TABLE \"a\x1b[31m\";":                   `relation "a [31m" does not exist`,
			"SELECT * FROM pg_authid;":               "permission denied",
			"SELECT ring(1, 1);":                     "no statement's plan uses a table",
		} {
			expectOneLine(importing(t, script), want)
		}
		for args, want := range map[[2]string]string{
			{"--dsn", dsn}: "CREATE EXTENSION pg_stat_statements",
			{"--dsn", server.dsn("postgres", "locked") + " password=private"}: "refused the password",
			{"--dsn", server.dsn("private", "app")}:                           "no such database",
			{"--dsn", dsn + " hostaddr=private"}:                              "give the address as host=",
			{"--dsn", dsn + " private=1"}:                                     "check their spelling",
			{"--dsn", "password=private user=tls host=" + t.TempDir()}:        "no PostgreSQL server answers",
			{"--dsn", dsn + " password='private"}:                             "cannot be read",
			{"--dsn=" + dsn, "password=private"}:                              "quotes around it",
			{"-dsn=" + dsn + " password=private", "--quiet"}:                  "unknown shorthand flag",
			{"--script", "s.sql"}:                                             "--script needs a database",
		} {
			expectOneLine(invokeWith(t.Context(), formulaModel, "init", args[0], args[1]), want)
		}
		expectOneLine(invokeWith(t.Context(), formulaModel, "--dsn=password=private", "init"), "unknown command")
		server.sql("postgres", "CREATE EXTENSION pg_stat_statements")
		expectOneLine(invokeWith(t.Context(), formulaModel, "init", "--dsn", dsn), "shared_preload_libraries and restart")
	})

	t.Run("takes PG variables and the other inputs", func(t *testing.T) {
		for name, value := range map[string]string{"PGHOST": server.Host(), "PGUSER": "locked", "PGPASSWORD": "right", "PGDATABASE": "postgres"} {
			t.Setenv(name, value)
		}
		server.sql("postgres", "GRANT SELECT ON t TO locked")
		log := server.run("pgbench", "-n", "-t", "200", "-f", writeTestFile(t, filepath.Join(t.TempDir(), "s.sql"), "SELECT * FROM t WHERE id = 1;"))
		server.sql("postgres", "SELECT pg_sleep(0.6)") // before 15, the counts may be half a second old
		got := mustInvoke(t, "init", "--dsn", "", "--script", writeTestFile(t, "a@b.sql", "SELECT * FROM t WHERE id = 1;"),
			"--conf", writeTestFile(t, "more.conf", "shared_buffers = 1GB"), "--pgbench", writeTestFile(t, "runs.log", log))
		expectIn(t, got.stdout, `shared_buffers = "1GB"`, "[observed]", `shared_buffers = "128MB"`, "[[measured]]", `protocol = "simple"`, `name = "a@b"`)
	})
}

func TestInitFromRecordedStatements(t *testing.T) {
	server := startServer(t, "shared_preload_libraries=pg_stat_statements", "pg_stat_statements.track=all")
	server.sql("postgres", "CREATE EXTENSION pg_stat_statements", `CREATE ROLE stranger LOGIN;
		CREATE TABLE t AS SELECT i AS id, now() - i * interval '1 s' AS at FROM generate_series(1, 50000) i; CREATE TABLE u AS TABLE t; CREATE TABLE earlier AS TABLE t;
		ALTER TABLE t ADD PRIMARY KEY (id); ALTER TABLE u ADD PRIMARY KEY (id);
		CREATE FUNCTION touch(wanted int) RETURNS void LANGUAGE plpgsql AS 'BEGIN UPDATE u SET at = now() WHERE id = wanted; END'; ANALYZE`)
	script := writeTestFile(t, filepath.Join(t.TempDir(), "s.sql"), `\set k random(1, 49000)
		SELECT at FROM t WHERE id BETWEEN :k AND :k + 39 AND at < now() - interval '0 s' AND 'private' <> '';
		SELECT touch(:k);`)
	server.run("pgbench", "-n", "-t", "20", "-f", writeTestFile(t, filepath.Join(t.TempDir(), "s.sql"), "SELECT count(*) FROM earlier;"))
	server.sql("postgres", "SELECT")

	ended := make(chan error)
	go func() {
		_, err := server.Run(t.Context(), "pgbench", "-n", "-R", "500", "-T", "3", "-f", script)
		ended <- err
	}()
	got := invokeLine(t, "init --watch 2500ms --dsn postgresql:///postgres?user=postgres&port=5432&host="+server.Host())
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	got.expect(t, exitDone, "the function touch")
	if expectIn(t, got.stdout, `{ select = "t", range = 40`, `{ update = "u"`); strings.Contains(got.stdout, "earlier") || strings.Contains(got.stdout, "private") {
		t.Errorf("it has a literal, or a statement from before it watched:\n%s", got.stdout)
	}
	invokeWith(t.Context(), formulaModel, "init", "--dsn", server.dsn("postgres", "stranger")).expect(t, exitBadInput, "GRANT pg_read_all_stats")
}

var manyTables = flag.Int("tables", 0, "import a database of so many tables, each of which has its own statement")

func TestALargeCatalogImportsWithinAMinute(t *testing.T) {
	if *manyTables == 0 {
		t.Skip("it takes minutes to set up; give -tables 10000")
	}
	server := startServer(t, "shared_preload_libraries=pg_stat_statements", "pg_stat_statements.max=20000")
	server.sql("postgres", "CREATE EXTENSION pg_stat_statements", fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..%d LOOP
		EXECUTE format('CREATE TABLE t%%s (id int PRIMARY KEY, n int); INSERT INTO t%%1$s SELECT generate_series(1, 1000); ANALYZE t%%1$s', i); COMMIT; END LOOP; END $$`, *manyTables),
		"SELECT pg_stat_statements_reset(), pg_stat_reset()")
	script := writeTestFile(t, filepath.Join(t.TempDir(), "s.sql"), fmt.Sprintf("\\set n random(1, %d)\n\\set id random(1, 1000)\nSELECT n FROM t:n WHERE id = :id;", *manyTables))
	server.run("pgbench", "-n", "-f", script, "-t", fmt.Sprint(15**manyTables))
	server.sql("postgres", "SELECT")
	for _, load := range [][]string{nil, {"--script", script}} {
		start := time.Now()
		got := mustInvoke(t, append([]string{"init", "--dsn", server.dsn("postgres", "postgres")}, load...)...)
		tables := len(regexp.MustCompile(`(?m)^\[\[workload.table`).FindAllString(got.stdout, -1))
		if t.Logf("%v: %d tables in %v\n%s", load, tables, time.Since(start), got.stderr); time.Since(start) > time.Minute || tables == 0 {
			t.Error("the import is empty, or took over a minute")
		}
	}
}
