package probe

import (
	"io/fs"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// readText returns a file of /proc or /sys, or nothing: containers and old kernels lack many.
func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(text))
}

// labelled returns the value in the first line of the form "label: value".
func labelled(text, label string) string {
	for line := range strings.Lines(text) {
		if name, value, found := strings.Cut(line, ":"); found && strings.TrimSpace(name) == label {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// wholeNumber returns 0 for what is none.
func wholeNumber(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// kilobytes reads "1280K" or "24681234 kB".
func kilobytes(text string) settings.Bytes {
	return settings.Bytes(wholeNumber(strings.TrimRight(text, " kKB"))) * settings.KB
}
