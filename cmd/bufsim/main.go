// Command bufsim simulates PostgreSQL's buffer manager on many-core machines.
package main

import "github.com/bufsim/bufsim"

func main() { bufsim.Main() }
