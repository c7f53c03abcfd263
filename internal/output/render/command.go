package render

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// plainCommand is Plain for a shell command. What Plain would rewrite is spelled
// in the shell's own quoting, so that the command keeps its arguments.
func plainCommand(command string) string {
	var out strings.Builder
	quoted, escaped := false, false
	for len(command) > 0 {
		r, size := utf8.DecodeRuneInString(command)
		text := command[:size]
		if unsafe(r) {
			text = dollarQuote(text, quoted)
		}
		if r == '\'' && !escaped {
			quoted = !quoted
		}
		escaped = r == '\\' && !quoted && !escaped
		out.WriteString(text)
		command = command[size:]
	}
	// Two quotes add nothing to a word, inside quotes or outside.
	return breakPipelineCommands(out.String(), "''")
}

// dollarQuote writes bytes as $'\ooo', stepping out of single quotes to do so.
func dollarQuote(text string, quoted bool) string {
	word := "$'"
	for _, b := range []byte(text) {
		word += fmt.Sprintf(`\%03o`, b)
	}
	if quoted {
		return "'" + word + "''"
	}
	return word + "'"
}

var (
	// argument matches one shell word.
	argument = regexp.MustCompile(`(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'\\])+`)
	// jsonPiece matches JSON up to a comma or a brace that is not in a string.
	jsonPiece = regexp.MustCompile(`(?:"[^"]*"|[^",{])*[,{]?`)
	// patchOption matches a JSON patch that has no escapes, of the shell or of JSON.
	patchOption = regexp.MustCompile(`^-p '\{(?:"[^"'\\]*"|[^"'\\])*'$`)
)

// command writes a shell command over as many lines as it needs, so that it can still be pasted.
func (s *screen) command(indent int, command string) {
	var arguments []string
	for _, word := range argument.FindAllString(plainCommand(command), -1) {
		if n := len(arguments) - 1; n >= 0 && isFlag(arguments[n]) && !strings.HasPrefix(word, "-") {
			arguments[n] += " " + word
		} else {
			arguments = append(arguments, word)
		}
	}
	margin := strings.Repeat(" ", indent)
	lines := wrap(arguments, columns-indent-2, columns-indent-4)
	for i, line := range lines {
		lines[i] = foldPatch(line, columns-indent-6, margin+"    ")
	}
	s.WriteString(margin + s.paint(cyan, strings.Join(lines, " \\\n"+margin+"  ")) + "\n")
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") && !strings.Contains(word, " ") }

// foldPatch breaks a long JSON patch between its tokens, where both JSON and the shell's quotes allow a new line.
func foldPatch(line string, width int, margin string) string {
	if len(line) <= width || !patchOption.MatchString(line) {
		return line
	}
	var folded strings.Builder
	used := 0
	for _, piece := range jsonPiece.FindAllString(line, -1) {
		if used > 0 && used+len(piece) > width {
			folded.WriteString("\n" + margin)
			used = 0
		}
		folded.WriteString(piece)
		used += len(piece)
	}
	return folded.String()
}
