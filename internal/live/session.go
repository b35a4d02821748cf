package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"
)

// session is the only way to the server.
type session struct {
	conn    *pgconn.PgConn
	release int
	// planner has further settings for each transaction.
	planner  map[string]string
	prepared int
}

// ownMark tells bufsim's queries from the application's in pg_stat_statements.
const ownMark = "/* bufsim */"

// safeguards hold for each transaction and no longer, so that a pooler cannot hand them on to another client.
// Without workers and JIT a plan reads the same pages, and costs the server less.
const safeguards = "SELECT " + ownMark + ` set_config('statement_timeout', '10s', true), set_config('lock_timeout', '2s', true),
	set_config('standard_conforming_strings', 'on', true), set_config('max_parallel_workers_per_gather', '0', true), set_config('jit', 'off', true)`

// query runs one command in a read-only transaction, which it rolls back. The extended protocol refuses a second command in sql.
func (s *session) query(ctx context.Context, sql string, args ...string) (*pgconn.Result, error) {
	results, err := s.queryAll(ctx, []string{sql}, args...)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (s *session) queryAll(ctx context.Context, commands []string, args ...string) ([]*pgconn.Result, error) {
	var batch pgconn.Batch
	add := func(sql string, args ...string) {
		values := make([][]byte, len(args))
		for i, arg := range args {
			values[i] = []byte(arg)
		}
		batch.ExecParams(sql, values, nil, nil, nil)
	}
	add("BEGIN READ ONLY")
	add(safeguards)
	for name, value := range s.planner {
		add("SELECT "+ownMark+" set_config($1, $2, true)", name, value)
	}
	for _, sql := range commands {
		add(sql, args...)
	}
	add("ROLLBACK")
	results, err := s.conn.ExecBatch(ctx, &batch).ReadAll()
	if err != nil {
		_ = s.conn.Exec(ctx, "ROLLBACK").Close() // if this fails too, so will the next query
		return nil, withoutData(err)
	}
	return results[len(results)-1-len(commands):], nil
}

// describe returns the columns that a command would give, without running it.
func (s *session) describe(ctx context.Context, sql string) ([]pgconn.FieldDescription, error) {
	defer func() { _ = s.conn.Exec(ctx, "ROLLBACK").Close() }() // if this fails, so will the next query
	if err := s.conn.Exec(ctx, "BEGIN READ ONLY; "+safeguards).Close(); err != nil {
		return nil, withoutData(err)
	}
	description, err := s.conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, withoutData(err)
	}
	return description.Fields, nil
}

var errUnknownForm = errors.New("the server's answer has a form that bufsim does not know; please report this, with its release")

// queryJSON decodes the one value that a query returns. NULL leaves into as it is.
func (s *session) queryJSON(ctx context.Context, into any, sql string, args ...string) error {
	result, err := s.query(ctx, sql, args...)
	if err != nil || len(result.Rows) == 0 || result.Rows[0][0] == nil {
		return err
	}
	if json.Unmarshal(result.Rows[0][0], into) != nil {
		return errUnknownForm
	}
	return nil
}

// queryRows decodes a query's rows into a slice of structs, by their columns' names.
func (s *session) queryRows(ctx context.Context, into any, sql string, args ...string) error {
	return s.queryJSON(ctx, into, "SELECT "+ownMark+" json_agg(found) FROM ("+sql+") found", args...)
}

// serverError is a failure that the server reported, in words that hold no data.
type serverError struct {
	code, advice   string
	position       int // in characters of the command, from 1
	isMissingAlias bool
}

func (e *serverError) Error() string { return e.advice }

func sqlState(err error) string {
	if e, is := errors.AsType[*pgconn.PgError](err); is {
		return e.Code
	}
	if e, is := errors.AsType[*serverError](err); is {
		return e.code
	}
	return ""
}

const (
	notSupported  = "0A000"
	syntaxError   = "42601"
	noPrivilege   = "42501"
	queryCanceled = "57014"
	lockTimedOut  = "55P03"
)

// withoutData keeps the server's own words only where they hold nothing but names.
func withoutData(err error) error {
	e, is := errors.AsType[*pgconn.PgError](err)
	if !is || e.SeverityUnlocalized == "FATAL" {
		return errors.New("the connection to the server was lost; check its log, and try again")
	}
	advice := fmt.Sprintf("the server refused it with SQLSTATE %s; psql will show the whole message, which may hold data", e.Code)
	names := strings.Join(strings.FieldsFunc(e.Message, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	switch {
	case e.Where != "" && e.Code != queryCanceled && e.Code != lockTimedOut: // a function may have raised it, in any words
	case e.Code == "42P01" && e.Routine == "parserOpenTable":
		advice = fmt.Sprintf("%.200s; check dbname in --dsn, and give any schema as options=-csearch_path=SCHEMA", names)
	case e.Code == "42703" || e.Code == "42883":
		advice = "it names a column, function or operator that this database does not have; psql will say which"
	case e.Code == noPrivilege:
		advice = fmt.Sprintf("%.200s; connect as the application's role, since planning a statement takes the rights to run it", names)
	case e.Code == syntaxError:
		advice = "the server finds a syntax error; check the statement, and that the one before it ends with a semicolon"
	case e.Code == lockTimedOut:
		advice = "another session has held a lock on a table for over 2 s; try again when it has finished"
	case e.Code == queryCanceled:
		advice = "a query took over 10 s, or was cancelled; try again when the server is less busy"
	}
	return &serverError{e.Code, advice, int(e.Position), e.Routine == "errorMissingRTE"}
}

// isRefusal tells an error after which the import can go on without the answer.
func isRefusal(err error) bool { return sqlState(err) != "" && sqlState(err) != lockTimedOut }

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteLiteral(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

// readSettings fetches no text but a word from a list, as any other may be a password or a command.
// Its own transaction has changed some settings, so it takes the values that they will return to.
func (im *importer) readSettings(ctx context.Context) error {
	return im.queryRows(ctx, &im.Settings, `
		SELECT lower(name) AS name, source IN ('default', 'override', 'session', 'client') AS isdefault,
			CASE WHEN vartype = 'string' AND name <> 'server_version' THEN '' WHEN source = 'session' THEN reset_val ELSE current_setting(name) END AS value
		FROM pg_settings ORDER BY name`)
}
