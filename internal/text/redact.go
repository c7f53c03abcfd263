package text

import (
	"regexp"
	"strings"
)

var secrets = []struct {
	hint        string
	pattern     *regexp.Regexp
	replacement string
}{
	{"://", regexp.MustCompile(`(?i)(https?://[^\s"'?]*)\?[^\s"']+`), "$1?REDACTED"},
	{"@", regexp.MustCompile(`(?i)(https?://)[^\s"'/@]+@`), "${1}REDACTED@"},
	{"earer", regexp.MustCompile(`([Bb]earer)\s+[A-Za-z0-9._~+/=-]{16,}`), "$1 REDACTED"},
	{"eyJ", regexp.MustCompile(`eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*`), "REDACTED"},
	{"AAAA", regexp.MustCompile(`((?:ssh|ecdsa)-[a-z0-9-]+) AAAA[A-Za-z0-9+/=]+`), "$1 REDACTED"},
	{"PRIVATE KEY", regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$)`), "REDACTED"},
	// A signature or secret outside a URL, as in a connection string.
	{"=", regexp.MustCompile(`(?i)\b(sig|client_secret|accountkey|sharedaccesskey|password)=[^\s"'&;]+`), "$1=REDACTED"},
	// A kubeadm bootstrap token, which a failed join prints.
	{".", regexp.MustCompile(`(?i)(token[\s=:"']+)[a-z0-9]{6}\.[a-z0-9]{16}\b`), "${1}REDACTED"},
}

// Redact removes signed URL queries, tokens and keys from free text. Every
// message from an object, from Azure or from a failed request passes through
// it before it enters a State or a log.
func Redact(text string) string {
	// Every string of every document comes here, and most are single words.
	if !strings.ContainsAny(text, " =:.") {
		return text
	}
	for _, secret := range secrets {
		if strings.Contains(text, secret.hint) {
			text = secret.pattern.ReplaceAllString(text, secret.replacement)
		}
	}
	return text
}
