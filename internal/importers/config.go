package importers

import (
	"fmt"
	"regexp"
	"slices"
)

// origin is the kind of text that gave a setting.
type origin int

const (
	fromConf        origin = iota // postgresql.conf
	fromAlterSystem               // or postgresql.auto.conf
	fromTable                     // SHOW ALL or pg_settings
	fromShow                      // of one setting
)

// guc is one of PostgreSQL's settings, with its unit as part of the value.
type guc struct {
	at     place
	origin origin
	value  string
	// Only pg_settings tells these, in its columns source and unit.
	isDefault, hasEmptyUnit bool
}

func (g guc) isShown() bool { return g.origin == fromTable || g.origin == fromShow }

// change gives a setting a value or, as ALTER SYSTEM RESET does, takes one back.
type change struct {
	name string // in lower case
	guc
	isReset  bool
	isFailed bool // the server answered with an error
}

const allSettings = "all"

// serverConfig holds the last value that the files give each setting, by its lower-case name.
type serverConfig struct {
	settings map[string]guc
	// beneath holds what ALTER SYSTEM overrode, and so what its RESET brings back.
	beneath map[string]guc
	altered map[string]bool
}

func readConfig(server map[string]guc, files []File, out *remarks) (serverConfig, error) {
	config := serverConfig{server, map[string]guc{}, map[string]bool{}}
	var doubts omissions
	for _, file := range files {
		changes, err := readChanges(file, out)
		if err != nil {
			return config, err
		}
		for _, c := range changes {
			switch {
			case c.isFailed:
			case c.isReset:
				config.reset(c, &doubts)
			default:
				if err := config.set(c, &doubts); err != nil {
					return config, fmt.Errorf("%s: %w", c.at, err)
				}
			}
		}
	}
	out.warnOf(doubts, "line")
	return config, nil
}

func (config serverConfig) set(c *change, doubts *omissions) error {
	earlier, hasEarlier := config.settings[c.name]
	if c.isShown() && isNeeded(c.name) && earlier.at.file == c.at.file && !isSameValue(earlier.value, c.value) {
		switch {
		// In postgresql.conf the last line wins, but two tables are two servers.
		case earlier.origin == fromTable && c.origin == fromTable:
			return fmt.Errorf("%s is %.30s on line %d and %.30s here; keep one server's settings", c.name, earlier.value, earlier.at.line, c.value)
		case earlier.origin == fromAlterSystem:
			doubts.add(earlier.at, fmt.Sprintf("line %d shows another %s, as it does until a reload or restart", c.at.line, c.name))
		}
	}
	if c.origin == fromAlterSystem {
		if hasEarlier && !config.altered[c.name] {
			config.beneath[c.name] = earlier
		}
		config.altered[c.name] = true
	} else if !c.isShown() {
		delete(config.altered, c.name)
		delete(config.beneath, c.name)
	}
	config.settings[c.name] = c.guc
	return nil
}

// reset empties postgresql.auto.conf of a setting, or of all. postgresql.conf still counts.
func (config serverConfig) reset(c *change, doubts *omissions) {
	isDoubtful := func(name string) bool {
		shown := config.settings[name]
		return !config.altered[name] && shown.isShown() && !shown.isDefault && slices.Contains(modelledSettings(), name)
	}
	if isDoubtful(c.name) || c.name == allSettings && slices.ContainsFunc(modelledSettings(), isDoubtful) {
		doubts.add(c.at, "RESET cannot undo a value from SHOW or pg_settings, which may be postgresql.conf's; save them after it")
	}
	if c.name != allSettings {
		config.unalter(c.name)
		return
	}
	for name := range config.altered {
		config.unalter(name)
	}
}

func (config serverConfig) unalter(name string) {
	if earlier, ok := config.beneath[name]; ok {
		config.settings[name] = earlier
	} else if config.altered[name] {
		delete(config.settings, name)
	}
	delete(config.altered, name)
	delete(config.beneath, name)
}

// packagedPath matches the directories of Debian's and PGDG's packages.
var packagedPath = regexp.MustCompile(`/(?:postgresql|pgsql)/(\d[\d.]*)/`)

func (config serverConfig) release() release {
	if r := majorRelease(config.settings[serverVersion].value); r != 0 {
		return r
	}
	if number := count(config.settings["server_version_num"].value); number >= 70000 { // 90605 or 150004
		return majorRelease(fmt.Sprintf("%d.%d", number/10000, number/100%100))
	}
	for _, name := range []string{"data_directory", "config_file", "hba_file"} {
		if m := packagedPath.FindStringSubmatch(config.settings[name].value); m != nil {
			return majorRelease(m[1])
		}
	}
	return 0
}
