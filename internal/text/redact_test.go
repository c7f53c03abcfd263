package text

import "testing"

func TestRedact(t *testing.T) {
	const operationURL = "https://management.azure.com/operations/1"
	const signedURL = operationURL + "?t=1&s=signature"
	for text, want := range map[string]string{
		"GET " + signedURL + " failed":                     "GET " + operationURL + "?REDACTED failed",
		"https://me:pw@proxy/x":                            "https://REDACTED@proxy/x",
		"Authorization: Bearer abcdefghijklmnop123":        "Authorization: Bearer REDACTED",
		"got eyJhbGciOiJSUzI1.eyJhdWQiOiJodHRw.c2ln back":  "got REDACTED back",
		"key ssh-ed25519 AAAAC3Nza me":                     "key ssh-ed25519 REDACTED me",
		"-----BEGIN RSA PRIVATE KEY-----\nMIIE":            "REDACTED",
		"kubeadm join --token abcdef.0123456789abcdef":     "kubeadm join --token REDACTED",
		"AccountName=a;AccountKey=c2VjcmV0==;sv=1&sig=abc": "AccountName=a;AccountKey=REDACTED;sv=1&sig=REDACTED",
		"Is it up? See https://aka.ms/help, config=x.":     "Is it up? See https://aka.ms/help, config=x.",
	} {
		if got := Redact(text); got != want || Redact(got) != got {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}
