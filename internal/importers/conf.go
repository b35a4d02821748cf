package importers

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// guc is one of PostgreSQL's settings, with its unit as part of the value.
type guc struct {
	at    place
	value string
	// isDefault is known only from pg_settings with its source column.
	isDefault bool
}

// serverConfig holds the last value that the files give each setting, by its lower-case name.
type serverConfig struct {
	settings map[string]guc
	includes []place
}

// readConfig takes postgresql.conf, SHOW ALL and pg_settings line by line, so
// that it matters neither which one a file is nor what text surrounds it.
// A line that starts with one of the needed names has to be readable.
func readConfig(files []File, needed []string) (serverConfig, error) {
	config := serverConfig{settings: map[string]guc{}}
	for _, file := range files {
		r := configReader{config: &config, needed: needed}
		for at, line := range file.lines() {
			if err := r.readLine(at, line); err != nil {
				return config, fmt.Errorf("%s: %w", at, err)
			}
		}
		if !r.found && !commentedSetting.MatchString(file.text) {
			return config, fmt.Errorf("%s: found no settings; give postgresql.conf, or the output of psql -c 'SHOW ALL'", file.name)
		}
	}
	return config, nil
}

type configReader struct {
	config *serverConfig
	needed []string
	found  bool

	headings  []string // of the table being read, if it has any
	separator rune
	expanded  string // the setting whose record psql -x is printing
}

var (
	// A new postgresql.auto.conf has only this comment, and a postgresql.conf may have only such defaults.
	commentedSetting = regexp.MustCompile(`(?m)^#shared_buffers = |ALTER SYSTEM`)
	settingName      = regexp.MustCompile(`^[a-z][a-z0-9_.]{0,62}$`)
	leadingName      = regexp.MustCompile(`^\w+`)
	unitColumn       = regexp.MustCompile(`^(\d{0,4})(B|kB|MB|GB|us|ms|s|min)$`)
	assignment       = regexp.MustCompile(`(?i)^(?:alter system set\s+)?([\w.]+)(\s*[=:]\s*|\s+to\s+|\s+)` +
		`('(?:[^'\\]|\\.|'')*'|"[^"]*"|\d+ [kmgt]b|\d+ (?:ms|s|min)|[^\s#'";|]+)\s*;?\s*(?:#.*)?$`)
)

func (r *configReader) readLine(at place, line string) error {
	if line[0] == '#' || r.readHeadings(line) {
		return nil
	}
	if r.headings != nil {
		cells := splitCells(line, r.separator)
		if len(cells) >= 2 && r.isName(r.cell(cells, "name"), true) {
			return r.addRow(at, r.cell(cells, "name"), r.cell(cells, valueHeadings...), r.cell(cells, "unit"), r.cell(cells, "source"))
		}
	}
	if m := assignment.FindStringSubmatch(line); m != nil {
		name := strings.ToLower(m[1])
		if slices.Contains([]string{"include", "include_if_exists", "include_dir"}, name) {
			r.config.includes = append(r.config.includes, at)
			return nil
		}
		if r.isName(name, strings.Contains(m[2], "=")) {
			return r.addRow(at, name, strings.Trim(m[3], `'" `), "", "")
		}
	}
	// psql -t prints no headings; SHOW ALL and pg_settings both start with the name and the value.
	if i := strings.IndexAny(line, "|,;\t"); i > 0 {
		cells := append(splitCells(line, rune(line[i])), "", "", "")
		if line[i] == '|' && (cells[0] == "name" || r.expanded != "") {
			return r.readExpanded(at, cells[0], cells[1])
		}
		if r.isName(cells[0], false) && !strings.HasPrefix(cells[1], "=") {
			return r.addRow(at, cells[0], cells[1], cells[2], "")
		}
	}
	if name := leadingName.FindString(line); r.isNeeded(name) && strings.HasPrefix(strings.TrimSpace(line[len(name):]), "=") {
		return fmt.Errorf("cannot read the value of %s; write it as name = 'value'", name)
	}
	return nil
}

var valueHeadings = []string{"setting", "current_setting", "value"}

func (r *configReader) readHeadings(line string) bool {
	line = strings.ToLower(line)
	if !strings.Contains(line, "name") {
		return false
	}
	for _, separator := range "|,;\t" {
		cells := splitCells(line, separator)
		if slices.Contains(cells, "name") && slices.ContainsFunc(cells, func(c string) bool { return slices.Contains(valueHeadings, c) }) {
			r.headings, r.separator = cells, separator
			return true
		}
	}
	return false
}

func (r *configReader) cell(cells []string, headings ...string) string {
	if i := slices.IndexFunc(r.headings, func(h string) bool { return slices.Contains(headings, h) }); i >= 0 && i < len(cells) {
		return cells[i]
	}
	return ""
}

// readExpanded takes one line of a record that psql -x printed.
func (r *configReader) readExpanded(at place, column, value string) error {
	switch {
	case column == "name":
		r.expanded = strings.ToLower(value)
	case !r.isName(r.expanded, true):
	case column == "setting":
		return r.addRow(at, r.expanded, value, "", "")
	case column == "unit":
		return r.addRow(at, r.expanded, r.config.settings[r.expanded].value, value, "")
	}
	return nil
}

// isName tells a setting from a word of the text around it. Outside a table
// or an assignment, only an underscore or being needed marks one.
func (r *configReader) isName(name string, isMarked bool) bool {
	return settingName.MatchString(strings.ToLower(name)) && (isMarked || strings.Contains(name, "_") || r.isNeeded(name))
}

func (r *configReader) isNeeded(name string) bool {
	return slices.Contains(r.needed, strings.ToLower(name))
}

var (
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}([., ]\d{3})+$`)
	decimalComma  = regexp.MustCompile(`^\d+,\d+$`)
	octalOrHex    = regexp.MustCompile(`^0(x[0-9a-fA-F]+|[0-7]+)$`)
)

func (r *configReader) addRow(at place, name, value, unit, source string) error {
	name = strings.ToLower(name)
	switch {
	case groupedDigits.MatchString(value) && r.isNeeded(name):
		return fmt.Errorf("%s = %s could be thousands or a fraction; write it in plain digits", name, value)
	case decimalComma.MatchString(value):
		value = strings.Replace(value, ",", ".", 1)
	case octalOrHex.MatchString(value): // as PostgreSQL reads them
		if number, err := strconv.ParseInt(value, 0, 64); err == nil {
			value = strconv.FormatInt(number, 10)
		}
	}
	value = withUnit(value, unit)
	// In postgresql.conf the last line wins, but two tables are two servers.
	if earlier := r.config.settings[name]; r.headings != nil && r.isNeeded(name) && earlier.at.file == at.file && earlier.value != value {
		return fmt.Errorf("%s is %.30s on line %d and %.30s here; keep one server's settings", name, earlier.value, earlier.at.line, value)
	}
	r.config.settings[name] = guc{at, value, source == "default"}
	r.found = true
	return nil
}

// withUnit turns 65536 of 8kB into 512MB. Zero and -1 stand for words, and stay bare.
func withUnit(value, unit string) string {
	m, number := unitColumn.FindStringSubmatch(unit), wholeNumber(strings.TrimSuffix(value, ".0")) // as pandas writes it
	if m == nil || number == 0 || number > 1<<40 {
		return value
	}
	number, unit = number*max(1, wholeNumber(m[1])), m[2]
	for larger := map[string]string{"B": "kB", "kB": "MB", "MB": "GB"}; larger[unit] != "" && number%1024 == 0; {
		number, unit = number/1024, larger[unit]
	}
	return fmt.Sprint(number, unit)
}

func splitCells(line string, separator rune) []string {
	var cells []string
	if separator == '|' { // psql quotes nothing in its tables
		cells = strings.Split(strings.TrimPrefix(line, "|"), "|")
	} else {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
		cells, _ = reader.Read()
	}
	for i := range cells {
		cells[i] = strings.Trim(cells[i], ` '"`)
	}
	return cells
}
