// Package remedy builds every command that is printed, for a POSIX shell. Every value is quoted,
// since names come from objects and from Azure.
package remedy

import (
	"regexp"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/text"
)

var notVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// Command is a command line that is already quoted.
type Command string

// Destructive is a command that deletes or reimages. It is a type of its own, so that it can be printed only through the checks' one gate.
type Destructive struct{ Command }

// New starts a command.
func New(words ...string) Command { return Command("").With(words...) }

// With appends words, quoting each.
func (c Command) With(words ...string) Command {
	var line strings.Builder
	line.WriteString(string(c))
	for _, word := range words {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(text.Quote(word))
	}
	return Command(line.String())
}

// WithVariable appends a variable that the user must set. The shell stops if
// it is unset, so the command cannot fall through to the wrong cluster.
func (c Command) WithVariable(name string) Command {
	name = strings.Trim(notVariable.ReplaceAllString(strings.ToUpper(name), "_"), "_")
	if name == "" || name[0] <= '9' {
		name = "_" + name
	}
	return c + Command(` "${`+name+`:?}"`)
}

// String returns the command line.
func (c Command) String() string { return string(c) }
