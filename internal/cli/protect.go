package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// protect refuses a command that would write over a file that it reads, at one of
// the written paths or through standard output. Call it before writing anything.
// It compares files, not names, so links and other spellings make no difference.
func (env *environment) protect(inputs []string, written ...string) error {
	for _, name := range inputs {
		input, err := os.Stat(name)
		if name == "-" && err != nil {
			name = "standard input"
			input, err = os.Stdin.Stat()
		}
		if err != nil || !input.Mode().IsRegular() {
			continue // a bundled name, a pipe, or a mistake that its reader will report
		}
		for _, path := range written {
			if leadsTo(path, input) {
				return badInput(fmt.Errorf("%s: writing %s would overwrite this input; send the output elsewhere", name, path))
			}
		}
		// After > the shell has emptied the file, which its reader will report.
		if stdout, isFile := env.stdout.(*os.File); isFile && input.Size() > 0 {
			if output, err := stdout.Stat(); err == nil && os.SameFile(input, output) {
				return badInput(fmt.Errorf("%s: standard output goes to this input, and would damage it; send it elsewhere", name))
			}
		}
	}
	return nil
}

func leadsTo(path string, file fs.FileInfo) bool {
	info, err := os.Stat(path)
	if err != nil { // new/../file, where new is yet to be made
		info, err = os.Stat(filepath.Clean(path))
	}
	return err == nil && os.SameFile(info, file)
}
