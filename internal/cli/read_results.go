package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// readResults reads results files, or those in folders. It refuses at once what the host could not hold.
func readResults(paths []string) ([]results.File, error) {
	var size settings.Bytes
	for _, path := range locateResults(paths) {
		if info, err := os.Stat(path); err == nil {
			size += settings.Bytes(info.Size())
		}
		if size > experiment.HostMemory() {
			return nil, fmt.Errorf("%s: %s of results are over the limit, which is this host's memory: %s",
				path, experiment.Size(size), experiment.DescribeHostMemory())
		}
	}
	files, problems := make([]results.File, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		files[i], problems[i] = results.Read(path)
	}
	return files, errors.Join(problems...)
}

func locateResults(paths []string) (files []string) {
	for _, path := range paths {
		files = append(files, results.Locate(path))
	}
	return files
}
