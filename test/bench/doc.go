// Package bench times the built binary against the tools that a user would
// otherwise run. It needs the build tag bench: run it with make bench.
package bench
