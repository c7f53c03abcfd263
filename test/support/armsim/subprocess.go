package armsim

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// CertFile writes the server's certificate to a temporary file, for SSL_CERT_FILE.
func (s *Server) CertFile() string {
	s.tb.Helper()
	file := filepath.Join(s.tb.TempDir(), "armsim.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.http.Certificate().Raw}), 0o600); err != nil {
		s.tb.Fatal(err)
	}
	return file
}

// Env returns the entries to append to a subprocess's environment: it then trusts
// the server, finds az first on PATH, and sees no other credential.
func (s *Server) Env(az *Az) []string {
	return []string{
		"SSL_CERT_FILE=" + s.CertFile(),
		"PATH=" + az.Dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"AZURE_TENANT_ID=", "AZURE_CLIENT_ID=", "AZURE_CLIENT_SECRET=", "AZURE_FEDERATED_TOKEN_FILE=",
	}
}

// AzOptions says how a stub az behaves. The zero value gives Token for any subscription.
type AzOptions struct {
	// Error, when set, is printed on standard error in place of a token.
	Error string
	// Unknown lists the subscriptions that it has no account for.
	Unknown []string
}

// Az is a stub of the Azure CLI. It is a POSIX shell script.
type Az struct {
	// Dir holds the script, and belongs first on PATH.
	Dir string
	tb  testing.TB
}

// StubAz writes the script to a temporary folder.
func StubAz(tb testing.TB, options AzOptions) *Az {
	tb.Helper()
	az := &Az{Dir: tb.TempDir(), tb: tb}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	fail := func(message string) string { return "printf '%s\\n' " + quote(message) + " >&2; exit 1" }
	lines := []string{"#!/bin/sh", `printf '%s\n' "$*" >> ` + quote(az.logFile())}
	if options.Error != "" {
		lines = append(lines, fail(options.Error))
	}
	for _, subscription := range options.Unknown {
		message := "ERROR: Subscription '" + subscription + "' not found. Check the spelling and casing and try again."
		lines = append(lines, fmt.Sprintf(`case "$*" in *%s*) %s;; esac`, quote(subscription), fail(message)))
	}
	lines = append(lines, "echo "+quote(string(render(object{"accessToken": Token, "expires_on": int64(4102444800), "tokenType": "Bearer"}))), "")
	if err := os.WriteFile(filepath.Join(az.Dir, "az"), []byte(strings.Join(lines, "\n")), 0o700); err != nil {
		tb.Fatal(err)
	}
	return az
}

func (a *Az) logFile() string { return filepath.Join(a.Dir, "starts") }

// Starts returns the arguments of each start so far.
func (a *Az) Starts() []string {
	a.tb.Helper()
	data, err := os.ReadFile(a.logFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.tb.Fatal(err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

var (
	origin = regexp.MustCompile(`https://[^/"]+`)
	// A resume token is a JSON object, so its base64 starts with "eyJ".
	futureData = regexp.MustCompile(`(\bdata"?: *"?)(eyJ[A-Za-z0-9_=-]+)`)
)

// RewriteFuture aims the URLs in a future's data at the server. Data that is not base64 is returned as it is.
func (s *Server) RewriteFuture(data string) string {
	token, err := base64.URLEncoding.DecodeString(data)
	if err != nil {
		return data
	}
	return base64.URLEncoding.EncodeToString(origin.ReplaceAllLiteral(token, []byte(s.URL)))
}

// RewriteFutures applies RewriteFuture to every future in YAML or JSON manifests.
func (s *Server) RewriteFutures(manifests []byte) []byte {
	return futureData.ReplaceAllFunc(manifests, func(field []byte) []byte {
		parts := futureData.FindSubmatch(field)
		return []byte(string(parts[1]) + s.RewriteFuture(string(parts[2])))
	})
}
