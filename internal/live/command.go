package live

import (
	"regexp"
	"strings"

	"github.com/bufsim/bufsim/internal/pgscript"
)

// commandKind is what an SQL command's first words say about it.
type commandKind int

const (
	unknownCommand commandKind = iota
	plannable
	beginning
	committing
	rollingBack
	utility
)

var commandPatterns = []struct {
	kind    commandKind
	pattern *regexp.Regexp
}{
	{plannable, regexp.MustCompile(`(?i)^[\s(]*(select|insert|update|delete|merge|with|values|table)\b`)},
	{beginning, regexp.MustCompile(`(?i)^\s*(begin|start)([\s,]+(work|transaction|isolation|level|serializable|repeatable|read|(un)?committed|write|only|not|deferrable))*\s*$`)},
	{committing, regexp.MustCompile(`(?i)^\s*(commit|end)(\s+(work|transaction|and|no|chain))*\s*$`)},
	{rollingBack, regexp.MustCompile(`(?i)^\s*(rollback|abort)(\s+(work|transaction|and|no|chain))*\s*$`)},
	{utility, regexp.MustCompile(`(?i)^\s*(rollback(?:\s+\w+)?\s+to|(?:commit|rollback)\s+prepared|savepoint|release|set|reset|show|lock|call|do|copy|declare|fetch|move|close|` +
		`prepare|execute|deallocate|discard|explain|listen|unlisten|notify|create|alter|drop|truncate|vacuum|analy[sz]e|cluster|reindex|refresh|checkpoint|grant|revoke|comment)\b`)},
}

// kindOf also returns the keyword that the command starts with.
func kindOf(sql string) (commandKind, string) {
	bare := pgscript.Bare(sql)
	for _, known := range commandPatterns {
		if found := known.pattern.FindStringSubmatch(bare); found != nil {
			return known.kind, strings.ToUpper(strings.Fields(found[1])[0])
		}
	}
	return unknownCommand, ""
}
