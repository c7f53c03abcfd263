package files

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)`)
}

// terminalLine is what a terminal session puts around the data. Only a line that
// starts in the first column is tested, so the text of a value is never taken for it.
var terminalLine = anyOf(
	`[$%>+❯➜λ](\s|$)`,
	`(\([\w.-]+\) )?\[?[\w.-]+@[\w.-]+(:[^\s]| [^:])[^"]*?[$#%>](\s|$)`, // user@host:~$
	`(\([\w.-]+\) )?[\w.-]* ?\[ [^\]]* \][$#](\s|$)`,                    // Cloud Shell
	`(\([\w.-]+\) )?(~|/|(ba|z)?sh-)\S* ?[$#%](\s|$)`,
	`(PS |[A-Z]:\\)[^>]*>`,
	`(kubectl|k|az|clusterctl|cat) [^:]*$`,
	`(\x1b\[[\d;]*m)*(WARNING|Warning):[ \x1b]`,
	`//`,
	`[IWE]\d{4} \d\d:\d\d:\d\d`, // klog
	`No resources found`,
	"```",
)

var wrongThings = []struct {
	pattern       *regexp.Regexp
	cause, advice string
}{
	{
		anyOf(`Name: {2,}\S`),
		"this is `kubectl describe` output, which leaves fields out", "save the objects with " + kubectlCommand,
	},
	{
		anyOf(`(NAMESPACE|NAME)(\s{2,}|\t)[A-Z]`, `[a-z]+\.[a-z.]*cluster\.x-k8s\.io/\S+(\s{2,}[^:]*)?$`),
		"this is a kubectl table, not the objects", "save them with " + kubectlCommand,
	},
	{
		anyOf(`([A-Z][A-Za-z]+ {2,})+[A-Z][A-Za-z]+$`),
		"this is an az table, not the resources", "run the az command again with `-o json`",
	},
	{
		anyOf(`Error from server`, `ERROR: `, `error: (the server|You must be)`, `Unable to connect to the server`, `The connection to the server`),
		"the command that wrote this file failed here, so the data is incomplete", "fix that error and " + saveAgain,
	},
}

// isTerminalLine reports whether a line is to be skipped. It fails for output that is not data at all.
func isTerminalLine(line []byte, src state.Source) (bool, error) {
	if len(line) == 0 || bytes.IndexByte([]byte(" \t\r\n-#{\""), line[0]) >= 0 {
		return false, nil
	}
	line = bytes.TrimRight(line[:min(len(line), 1024)], " \t\r\n")
	for _, wrong := range wrongThings {
		if wrong.pattern.Match(line) {
			return false, refuse(src, wrong.cause, wrong.advice)
		}
	}
	return terminalLine.Match(line), nil
}
