package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	oldestRelease  = 12
	connectTimeout = 10 * time.Second
)

// libpqOnly are keywords that pgx does not know, and would send to the server as settings.
var libpqOnly = []string{
	"fallback_application_name", "gssencmode", "gsslib", "gssdelegation", "keepalives", "keepalives_count", "keepalives_idle",
	"keepalives_interval", "load_balance_hosts", "sslcompression", "tcp_user_timeout",
}

// connect never passes on pgx's errors, nor any part of the DSN: in a mistyped one, any part may be the password.
func connect(ctx context.Context, dsn string) (*session, error) {
	if dsn != "" && !strings.Contains(dsn, "=") && !strings.Contains(dsn, ":") {
		dsn = "dbname='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(dsn) + "'" // as psql takes a bare name
	}
	config, err := pgconn.ParseConfig(dsn)
	if err != nil {
		return nil, errors.New(`--dsn or a PG variable cannot be read; write "host=HOST dbname=NAME user=ROLE" or postgresql://ROLE@HOST/NAME, and check any files that it names`)
	}
	if config.RuntimeParams["hostaddr"] != "" || os.Getenv("PGHOSTADDR") != "" { // which pgx would pass over, and so reach another server
		return nil, errors.New("hostaddr and PGHOSTADDR are not supported; give the address as host= in --dsn")
	}
	for _, keyword := range libpqOnly {
		delete(config.RuntimeParams, keyword)
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "bufsim"
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, errors.New(adviceOnConnecting(err))
	}
	version := conn.ParameterStatus("server_version")
	release, _ := strconv.Atoi(version[:len(version)-len(strings.TrimLeft(version, "0123456789"))])
	if release < oldestRelease {
		_ = conn.Close(ctx) // the message below says more
		return nil, fmt.Errorf("--dsn needs PostgreSQL %d or later; for this server, give the output of SHOW ALL to --conf", oldestRelease)
	}
	return &session{conn: conn, release: release}, nil
}

func adviceOnConnecting(err error) string {
	switch code := sqlState(err); code {
	case "28P01":
		return "the server refused the password; give the right one in PGPASSWORD, ~/.pgpass or --dsn, and check the user's name"
	case "28000":
		return "the server refused this user; check user= in --dsn or PGUSER, and that pg_hba.conf lets it in"
	case "3D000":
		return "the server has no such database; check dbname= in --dsn or PGDATABASE"
	case "42501":
		return "this user may not connect, or may not set an option in --dsn; GRANT CONNECT on the database, or remove the option"
	case "42704", "42601", "22023":
		return "the server refused a keyword or an option in --dsn or PGOPTIONS; check their spelling"
	case "53300":
		return "the server has no connection to spare; try again when it has"
	case "57P03":
		return "the server is starting or stopping; try again in a moment"
	case "":
		if strings.Contains(err.Error(), ": tls error: ") { // pgx has no type for it
			return "no encrypted connection could be made; check sslmode and the certificates in --dsn"
		}
		return "no PostgreSQL server answers; check that it is running, and host= and port= in --dsn or PGHOST and PGPORT"
	default:
		return "the server refused the connection with SQLSTATE " + code + "; try the same string with psql"
	}
}
