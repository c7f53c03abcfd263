package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// Quote returns value as one word of a POSIX shell. The word is one line of
// printable text, so that every format can show a command unchanged.
func Quote(value string) string {
	if plainWord.MatchString(value) && !strings.HasPrefix(value, "::") {
		return value
	}
	var word strings.Builder
	for i := 0; i < len(value); {
		r, size := utf8.DecodeRuneInString(value[i:])
		switch {
		case r == '\'':
			word.WriteString(`'\''`)
		case r == utf8.RuneError || !unicode.IsPrint(r):
			for _, b := range []byte(value[i : i+size]) {
				fmt.Fprintf(&word, `'$'\%03o''`, b)
			}
		case (r == '#' || r == ':') && i > 0 && value[i-1] == value[i]:
			// CI systems act on ## and :: in a log. Two quotes part them, and add nothing to the word.
			word.WriteString("''" + string(r))
		default:
			word.WriteRune(r)
		}
		i += size
	}
	return "'" + word.String() + "'"
}
