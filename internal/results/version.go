package results

import (
	"runtime/debug"
	"strings"
)

const release = "0.2"

// Version returns this bufsim's release and, if the build knows it, its commit: "0.2+68f0363".
func Version() string {
	version := release
	// In a program of another module the commit is that module's.
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Path == "github.com/bufsim/bufsim" {
		for _, setting := range build.Settings {
			switch {
			case setting.Key == "vcs.revision":
				version += "+" + setting.Value[:min(7, len(setting.Value))]
			case setting.Key == "vcs.modified" && setting.Value == "true" && strings.Contains(version, "+"):
				version += ".changed"
			}
		}
	}
	return version
}
