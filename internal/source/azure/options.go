package azure

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
)

// Options configures a Reader. The zero value reads the real Azure.
type Options struct {
	// Auth is auto, env, workload-identity, cli or managed-identity; "" means auto.
	Auth string
	// Endpoint replaces the ARM endpoint of every cloud. It must be https.
	Endpoint string
	// Log receives one redacted line per request. It may be nil.
	Log func(line string)
	// Progress counts the finished wants of one Read. It may be nil.
	// Log and Progress are never called concurrently.
	Progress func(done, total int)

	// Credential, when set, replaces the source that Auth names.
	Credential azcore.TokenCredential
	// RootCAs, when set, replaces the system pool and SSL_CERT_FILE.
	RootCAs *x509.CertPool
	// Limits overrides the defaults where a field is not zero.
	Limits Limits
}

// Limits holds the timings and sizes that tests shorten.
type Limits struct {
	// TryTimeout cuts one try of a request. The VM size list gets four times as long.
	TryTimeout time.Duration
	// RetryDelay is the first pause between tries; later ones grow.
	RetryDelay time.Duration
	// MaxBody bounds an answer, in bytes. The VM size list gets four times as much.
	MaxBody int64
	// Bucket and Refill (per second) describe ARM's read bucket for one subscription.
	Bucket, Refill float64
}

func (l Limits) withDefaults() Limits {
	return Limits{
		TryTimeout: cmp.Or(l.TryTimeout, 20*time.Second),
		RetryDelay: cmp.Or(l.RetryDelay, 400*time.Millisecond),
		MaxBody:    cmp.Or(l.MaxBody, 32<<20),
		Bucket:     cmp.Or(l.Bucket, 250),
		Refill:     cmp.Or(l.Refill, 25),
	}
}

const (
	authAuto     = "auto"
	authEnv      = "env"
	authWorkload = "workload-identity"
	authCLI      = "cli"
	authManaged  = "managed-identity"
)

// AuthModes lists the values of Options.Auth.
func AuthModes() []string {
	return []string{authAuto, authEnv, authWorkload, authCLI, authManaged}
}

func checkAuth(mode string) error {
	if slices.Contains(AuthModes(), mode) {
		return nil
	}
	return fmt.Errorf("--azure-auth %q is not one of %s", mode, strings.Join(AuthModes(), ", "))
}

// endpointHost returns "" for no endpoint. Its error does not quote the URL, which may hold a password.
func endpointHost(endpoint string) (string, error) {
	if endpoint == "" {
		return "", nil
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" ||
		parsed.User != nil || strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" || parsed.Fragment != "" {
		return "", fmt.Errorf("--azure-endpoint must be https://HOST or https://HOST:PORT, such as https://%s", publicHost)
	}
	return hostOf(parsed), nil
}

// hostOf folds case and the default port, which ARM spells out in some links.
func hostOf(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Host), ":443")
}
