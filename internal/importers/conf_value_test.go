package importers

import (
	"strings"
	"testing"
)

func TestNumbersAreReadAsPostgreSQLReadsThem(t *testing.T) {
	const table = "name,setting,unit\n"
	for _, c := range []struct{ text, want, warning string }{
		{"bgwriter_lru_multiplier = 2.000", "bgwriter_lru_multiplier = 2", ""},
		{"name;setting\nbgwriter_lru_multiplier;2,500", "bgwriter_lru_multiplier = 2.5", ""},
		{"checkpoint_completion_target = 1.000", "checkpoint_completion_target = 1", ""},
		{"checkpoint_completion_target = .5", "checkpoint_completion_target = 0.5", ""},
		{"bgwriter_lru_maxpages = 1e3", "bgwriter_lru_maxpages = 1000", ""},
		{"bgwriter_lru_maxpages = 200.5", "bgwriter_lru_maxpages = 200", ""},
		{"bgwriter_lru_maxpages = 1.000", "bgwriter_lru_maxpages = 1", "in:2: the point in bgwriter_lru_maxpages = 1.000"},
		{"max_wal_size = '1.500GB'", `max_wal_size = "1.5GB"`, ""},
		{"wal_buffers = 010MB", `wal_buffers = "8MB"`, ""},
		{table + "max_wal_size,1.5,GB", `max_wal_size = "1.5GB"`, ""},
		{table + "checkpoint_timeout,1,h", `checkpoint_timeout = "1h"`, ""},
		{table + "wal_buffers,-1,8kB", "wal_buffers = -1", ""},
		{"block_size = 32768\ntransaction_buffers = 64", `transaction_buffers = "2MB"`, "8 kB"},
		{"wal_block_size = 16384\nwal_buffers = 64", `wal_buffers = "1MB"`, ""},

		{table + "max_wal_size,256,\nserver_version,9.6.0,", `max_wal_size = "4GB"`, ""},
		{table + "max_wal_size,256,16MB", `max_wal_size = "4GB"`, ""},
		{table + "max_wal_size,256,NULL", `max_wal_size = "4GB"`, ""},
		{table + "max_wal_size,256,MB", `max_wal_size = "256MB"`, ""},
		{table + "max_wal_size,256,\nserver_version_num,90503,\nwal_segment_size,8192,8kB", `max_wal_size = "16GB"`, ""},
		{"max_wal_size = 256\ndata_directory = '/var/lib/pgsql/9.5/data'", `max_wal_size = "4GB"`, ""},
		{"max_wal_size = 256\nserver_version = 10.1", "max_wal_size = 256", ""},
		{"max_wal_size = 256", "max_wal_size = 256", "in:2: max_wal_size = 256 is taken as megabytes"},
	} {
		t.Run(c.text, func(t *testing.T) {
			result, _ := made(t, configOf("shared_buffers = 1GB\n"+c.text))
			if !strings.Contains(result.TOML, "\n"+c.want+"\n") {
				t.Errorf("no %s in:\n%s", c.want, result.TOML)
			}
			wantWarnings(t, result, c.warning)
		})
	}
	wantRefusal(t, configOf("max_connections = 1,000"), "in:1: max_connections = 1,000 could be thousands")
	wantRefusal(t, configOf(table+"shared_buffers,100,pages"), `in:2: "pages" is no unit`)
}

func TestPgbenchCanTellTheUnitOfWALSize(t *testing.T) {
	in := logOf(runOf95)
	in.Configs = configOf("max_wal_size = 256").Configs
	if result, _ := made(t, in); !strings.Contains(result.TOML, `max_wal_size = "4GB"`) {
		t.Error(result.TOML)
	}
}
