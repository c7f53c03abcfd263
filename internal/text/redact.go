package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Redacted stands in for a credential.
const Redacted = "REDACTED"

const (
	// secretName matches the name of a variable, key, flag or header that holds a credential.
	// The short words count only after a separator, so that "bypass" and "monkey" do not.
	secretName = `(?i:[\w.-]*(?:password|passwd|passphrase|secret|token|credentials?|assertion|signature|connection[_-]?string|custom[_-]?data|[_-]key|` +
		`(?:api|access|account|shared|private|certificate|client|storage|subscription|primary|secondary|master|admin|encryption|license|auth|workspace|instrumentation|activation)key)` +
		`|(?:[\w.-]*[_.-]|\b)(?:sig|sas|pat|pass|pwd|psk|auth|creds))(?i:[_-]?(?:key|data|value|content|b64|base64|\d+))*`
	// quote may be escaped any number of times, as in JSON within JSON.
	quote  = `\\*["']`
	quoted = `"(?:[^"\\\n]|\\.)*"|\\+".*?\\+"|'[^'\n]*'|\\*["'].*|\{[^"'{}\n]*\}`
	bare   = `[^\s"'=\\][^\s;&]*`
)

// A rule runs only on text that has one of its hints.
type rule struct {
	hints       []string
	pattern     *regexp.Regexp
	replacement string
}

// shapes are the credentials that are known by sight: a PEM block in base64, a JWT, Entra ID's client secrets, and GitHub's and GitLab's tokens.
var shapes = []rule{
	{[]string{"LS0tLS1CRUdJTi"}, regexp.MustCompile(`LS0tLS1CRUdJTi[A-Za-z0-9+/=]*`), Redacted},
	{[]string{"eyJ"}, regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`), Redacted},
	{[]string{"Q~"}, regexp.MustCompile(`[\w~.]{3}\dQ~[\w~.-]{31,34}`), Redacted},
	{[]string{"ghp_", "gho_", "ghs_", "github_pat_", "glpat-"}, regexp.MustCompile(`\b(?:gh[pos]_|github_pat_|glpat-)[\w-]{20,}`), Redacted},
}

// contexts are the credentials that are known by what stands around them. Their hints are in lower case.
var contexts = []rule{
	{[]string{"-----begin"}, regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]+-----.*?(-----END [A-Z0-9 ]+-----|$)`), Redacted},
	{[]string{"?"}, regexp.MustCompile(`(?i)(\b[a-z][a-z0-9+]+:\\*/\\*/[^\s"'?]*)\?[^\s"']+`), "$1?" + Redacted},
	{[]string{"@"}, regexp.MustCompile(`(://)(?:[^\s"'/:@]*:[^\s"']*|[^\s"'/]+)@([\w\[])`), "${1}" + Redacted + "@$2"},
	{[]string{"@"}, regexp.MustCompile(`((?:^|[\s="'])[\w.-]+:)[^\s"'/@:]+(@(?:[\w.-]+:\d{2,5}\b|tcp\())`), "${1}" + Redacted + "$2"},
	{[]string{"hook"}, regexp.MustCompile(`(?i)(://(?:hooks\.slack\.com|[\w.-]+\.webhook\.office\.com)/)[^\s"']+`), "${1}" + Redacted},
	{[]string{"authorization"}, regexp.MustCompile(`(?i)(\bauthorization(?:-\w+)?(?:` + quote + `)?\s*[:=]\s*\[?(?:` + quote + `)?(?:basic|bearer|digest|negotiate|ntlm|token|sharedkey\w*|sharedaccesssignature)\s+)[^\s"'\\]+`), "${1}" + Redacted},
	{[]string{"authorization"}, regexp.MustCompile(`(?i)(\bauthorization(?:` + quote + `)?\s*[:=]\s*(?:` + quote + `)?)[\w+/=.~-]*\d[\w+/=.~-]*`), "${1}" + Redacted},
	{[]string{"cookie"}, regexp.MustCompile(`(?i)(\bcookie:\s*)[^\n"']+`), "${1}" + Redacted},
	{[]string{"bearer"}, regexp.MustCompile(`(?i)(bearer)\s+(?:[\w.~+/=-]{16,}|[\w.~+/=-]*\d[\w.~+/=-]*)`), "$1 " + Redacted},
	{[]string{" aaaa"}, regexp.MustCompile(`((?:ssh|ecdsa)-[a-z0-9-]+) AAAA[A-Za-z0-9+/=]+`), "$1 " + Redacted},
	{[]string{"login", "sshpass", "mysql"}, regexp.MustCompile(`(\b(?:login|sshpass|mysql)\b[^\n]*?\s-p[\s=]*)(?:` + quoted + `|\S+)`), "${1}" + Redacted},
	{[]string{" -u", "--user", "--proxy-user"}, regexp.MustCompile(`(\s(?:-u\s*|--user[\s=]+|--proxy-user[\s=]+)["']?[^\s:"']*:)[^\s"']+`), "${1}" + Redacted},
	{[]string{"-stdin"}, regexp.MustCompile(`(\becho\s+(?:-n\s+)?)(?:` + quoted + `|\S+)(\s*\|[^\n|]*--password-stdin)`), "${1}" + Redacted + "$2"},
	{[]string{"password ", "passphrase ", "securestring "}, regexp.MustCompile(`(?i)(\b(?:password|passphrase|ConvertTo-SecureString) (?:is |-String )?` + quote + `)[^"'\\\n]+`), "${1}" + Redacted},
	// An environment variable, as Kubernetes and Azure write one.
	{[]string{"value"}, regexp.MustCompile(`(\bname(?:` + quote + `)?:\s*(?:` + quote + `)?` + secretName + `(?:` + quote + `)?,?\s*(?:` + quote + `)?value(?:` + quote + `)?:\s*(?:` + quote + `)?)[^\s"'\\]+`), "${1}" + Redacted},
	// The bare word "key" also names taints and labels, whose keys have dots or are short.
	{[]string{"key"}, regexp.MustCompile(`(?i)(\bkey\d?(?:` + quote + `)?\s*[:=]\s*(?:` + quote + `)?)[a-z0-9+/]{16,}={0,2}($|[\s"'\\,;&])`), "${1}" + Redacted + "$2"},
	{[]string{"</"}, regexp.MustCompile(`(<` + secretName + `>)[^<]+`), "${1}" + Redacted},
	{[]string{"token"}, regexp.MustCompile(`(?i)(token[\s=:"'\\]+)[a-z0-9]{6}\.[a-z0-9]{16}\b`), "${1}" + Redacted},
}

var (
	nameHints = []string{"pass", "pwd", "secret", "token", "credential", "assertion", "sig", "connection", "key", "sas", "pat", "auth", "psk", "creds", "custom"}
	// namedValue matches NAME=VALUE, "NAME": "VALUE", NAME: VALUE and --NAME VALUE.
	namedValue = regexp.MustCompile(`(?:(` + secretName + `)((?:` + quote + `|&quot;)?[ \t]*(?:=>|[=:]|%3[dD]|\\+u003d)[ \t]*(?:&quot;)?)|(?:^|[\s"'\[])--?` + secretName + `(?:[ \t]+|` + quote + `, ?))(` + quoted + `|` + bare + `)`)
	// restOfValue matches what follows a ";" or "&". It is part of the value unless it is the next setting's name.
	restOfValue = regexp.MustCompile(`^([;&][^\s;&=]+)((?: \w+)?=)?`)
	wholeName   = regexp.MustCompile(`^` + secretName + `$`)

	// In an error's text, a colon follows a plain word or a code, and a word, a code or an object's name comes next.
	proseName  = regexp.MustCompile(`^([Tt]oken|[Ss]ecret|[Cc]redentials?|[Ss]ignature|assertion|auth|pass|([A-Z][a-z]+)+(Token|Secret|Credentials?|Signature|Password))$`)
	proseValue = regexp.MustCompile(`^(([A-Z]?[a-z]+)+|[A-Z]{1,4}|[45]\d\d|AADSTS\d+|[a-z][a-z0-9-]*/[a-z0-9.-]+|\w+\.\w+#\w+|\[?[a-z]+\]?)[:,.]?$`)

	// joinToken matches kubeadm's bootstrap token where no word announces it. A host name goes on, or has no digit.
	joinToken = regexp.MustCompile(`(^|[\s"'=:(\[])([a-z0-9]{6}\.[a-z0-9]{16})($|[\s"'\\),;\]]|\.(\s|$))`)
)

// Redact removes credentials from free text, and keeps its codes and its sense. Every message from an
// object, from Azure or from a failed request passes through it before it enters a State or a log.
func Redact(text string) string {
	// Every string of every document comes here, and most are one short word or an ID.
	const shortestShape = 16
	if strings.ContainsAny(strings.TrimPrefix(text, "azure:"), " \t\n=:<%") {
		lower := strings.ToLower(text)
		if text = apply(contexts, text, lower); hasAny(lower, nameHints) {
			text = redactNamedValues(text)
		}
	}
	if len(text) < shortestShape {
		return text
	}
	text = apply(shapes, text, text)
	if mayHoldJoinToken(text) {
		text = joinToken.ReplaceAllStringFunc(text, func(match string) string {
			if token := joinToken.FindStringSubmatch(match)[2]; strings.ContainsAny(token, "0123456789") {
				return strings.Replace(match, token, Redacted, 1)
			}
			return match
		})
	}
	return text
}

func hasAny(text string, hints []string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(text, hint) })
}

func apply(rules []rule, text, searched string) string {
	for _, rule := range rules {
		if hasAny(searched, rule.hints) {
			text = rule.pattern.ReplaceAllString(text, rule.replacement)
		}
	}
	return text
}

// mayHoldJoinToken looks for a dot with 16 token characters after it, which is far cheaper than the pattern.
func mayHoldJoinToken(text string) bool {
	for _, rest, found := strings.Cut(text, "."); found; _, rest, found = strings.Cut(rest, ".") {
		if len(rest) >= 16 && strings.Trim(rest[:16], "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
			return true
		}
	}
	return false
}

func redactNamedValues(text string) string {
	var out strings.Builder
	for {
		at := namedValue.FindStringSubmatchIndex(text)
		if at == nil {
			return out.String() + text
		}
		start, end := at[6], at[7]
		value := text[start:end]
		isFlag := at[2] < 0
		out.WriteString(text[:start])
		switch {
		case isFlag && value[0] == '-', !isFlag && isProse(text[at[2]:at[3]], text[at[4]:at[5]], value):
			// What follows may be a name itself.
			end = start
		case strings.ContainsAny(value[:1], `"'\`):
			mark := value[:strings.IndexAny(value, `"'`)+1]
			out.WriteString(mark + Redacted + mark)
		case value[0] == '{' && strings.HasSuffix(value, "}"):
			out.WriteString(Redacted)
		default:
			if rest := restOfValue.FindStringSubmatch(text[end:]); rest != nil && rest[2] == "" {
				value, end = value+rest[1], end+len(rest[1])
			}
			// A closing quote or bracket belongs to the text around the value.
			out.WriteString(Redacted + value[len(strings.TrimRight(value, `"'\,)}`)):])
		}
		text = text[end:]
	}
}

func isProse(name, separator, value string) bool {
	return separator == ": " && proseName.MatchString(name) && proseValue.MatchString(value)
}

// NamesSecret reports whether a tag of that name holds a credential, whatever its value looks like.
func NamesSecret(name string) bool {
	return wholeName.MatchString(strings.NewReplacer(" ", "-", ":", "-", "/", "-").Replace(name))
}

// RedactedLine is Redact, with each run of spaces and control characters made one space.
func RedactedLine(message string) string {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(Redact(message), isBreak), " ")
}
