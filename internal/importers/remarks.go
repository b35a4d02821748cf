package importers

import (
	"fmt"
	"regexp"
	"strings"
)

// remarks become the Notes and Warnings of a Result.
type remarks struct{ notes, warnings []string }

func (r *remarks) note(format string, args ...any) {
	r.notes = append(r.notes, printable(fmt.Sprintf(format, args...)))
}

func (r *remarks) warn(format string, args ...any) {
	r.warnings = append(r.warnings, printable(fmt.Sprintf(format, args...)))
}

// notUnderstood does not quote the line, which may hold a password.
const notUnderstood = "not understood"

// omissions gathers what is left out, so that a thousand lines make one warning.
type omissions struct {
	reasons []string // in the order met
	places  map[string][]place
}

func (o *omissions) add(at place, reason string) {
	const mostReasons = 20
	if o.places == nil {
		o.places = map[string][]place{}
	}
	if o.places[reason] == nil && len(o.reasons) >= mostReasons {
		reason = "for yet other reasons"
	}
	if o.places[reason] == nil {
		o.reasons = append(o.reasons, reason)
	}
	o.places[reason] = append(o.places[reason], at)
}

// warnOf gives one warning for each reason. What was left out is a "line" or a "run".
func (r *remarks) warnOf(o omissions, what string) {
	const mostPlaces = 8
	for _, reason := range o.reasons {
		places := o.places[reason]
		var named []string
		for _, at := range places[:min(len(places), mostPlaces)] {
			named = append(named, at.String())
		}
		if len(places) > mostPlaces {
			named = append(named, "...")
		}
		amount := what
		if len(places) > 1 {
			amount = fmt.Sprintf("%d %ss", len(places), what)
		}
		r.warn("%s: %s left out: %s", strings.Join(named, ", "), amount, reason)
	}
}

// surroundings are the lines around any tool's output that say nothing of the system.
var surroundings = anyOf(
	`^(#|//)`,                      // a comment, or root's prompt
	`^[^\pL\pN\x{FFFD}]*$`,         // a rule, or a row of empty cells
	"^(```|~~~)\\w*$",              // Markdown's fence
	`^(==|--|\*\*).*(==|--|\*\*)$`, // a heading
	`^[^:=\d]+:$`,                  // a heading
	`^Script (started|done) on |^(exit|logout|EOF)$`,
	shellPrompt,
)

// shellPrompt matches "$ ", "me@db:~$ ", "[root@db ~]# ", "-bash-4.2$ " and "PS C:\> ".
const shellPrompt = `^([$%]|\[?[\w.-]+@[\w.-]+([: ][^$#%]*)?[$#%]|-?\w*sh-[\d.]+[$#]|(PS )?[A-Z]:\\[^>]*>)( |$)`

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?:" + strings.Join(patterns, ")|(?:") + ")")
}
