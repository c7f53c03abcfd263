package state

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Future is CAPZ's note of a long-running operation that it has not seen end.
type Future struct {
	Type          string `json:"type,omitempty"`
	ServiceName   string `json:"serviceName,omitempty"`
	Name          string `json:"name,omitempty"`
	ResourceGroup string `json:"resourceGroup,omitempty"`
	// Data is the SDK's resume token. It holds a signed URL, so it is stored only Redacted.
	Data string `json:"data,omitempty"`
}

// Poll is what a resume token says of its operation.
type Poll struct {
	// URL is untrusted, and its query is secret.
	URL string
	// ID is the operation's name; empty when the token polls the resource itself.
	ID string
	// IssuedAt is an estimate of the start, from the URL's undocumented t parameter.
	IssuedAt time.Time
}

// resumeToken covers azcore's pollers, which sit under "token", and AutoRest's, which do not.
type resumeToken struct {
	Token      *resumeToken `json:"token,omitempty"`
	AsyncURL   string       `json:"asyncURL,omitempty"`
	OpLocURL   string       `json:"oplocURL,omitempty"`
	PollURL    string       `json:"pollURL,omitempty"`
	PollingURI string       `json:"pollingURI,omitempty"`
	// IssuedAt stands in for the query in a redacted token.
	IssuedAt time.Time `json:"issuedAt,omitzero"`
}

var errToken = errors.New("the stored resume token names no operation")

// Poll decodes the resume token. Its error never quotes the token.
func (f Future) Poll() (Poll, error) {
	unpadded := strings.NewReplacer("+", "-", "/", "_", "=", "", "\n", "", " ", "").Replace(f.Data)
	raw, err := base64.RawURLEncoding.DecodeString(unpadded)
	if err != nil {
		return Poll{}, errToken
	}
	var token resumeToken
	if json.Unmarshal(raw, &token) != nil {
		return Poll{}, errToken
	}
	if token.Token != nil {
		token = *token.Token
	}
	for _, candidate := range []string{token.AsyncURL, token.OpLocURL, token.PollURL, token.PollingURI} {
		parsed, err := url.Parse(candidate)
		if err != nil || parsed.Host == "" {
			continue
		}
		poll := Poll{URL: candidate, ID: operationID(parsed.Path), IssuedAt: token.IssuedAt}
		if poll.IssuedAt.IsZero() {
			poll.IssuedAt = fromTicks(parsed.Query().Get("t"))
		}
		return poll, nil
	}
	return Poll{}, errToken
}

// Redacted returns the future with a token that names and dates the operation and holds no query.
func (f Future) Redacted() Future {
	poll, err := f.Poll()
	f.Data = ""
	if err != nil {
		return f
	}
	parsed, err := url.Parse(poll.URL)
	if err != nil {
		return f
	}
	bare := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}
	if raw, err := json.Marshal(resumeToken{AsyncURL: bare.String(), IssuedAt: poll.IssuedAt}); err == nil {
		f.Data = base64.URLEncoding.EncodeToString(raw)
	}
	return f
}

func operationID(path string) string {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	if len(parts) < 2 || !strings.Contains(strings.ToLower(parts[len(parts)-2]), "operation") {
		return ""
	}
	return parts[len(parts)-1]
}

// fromTicks reads .NET ticks: 100 ns since year 1. An implausible value gives the zero time.
func fromTicks(text string) time.Time {
	const ticksPerSecond, secondsToUnixEpoch = 10_000_000, 62_135_596_800
	ticks, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return time.Time{}
	}
	at := time.Unix(ticks/ticksPerSecond-secondsToUnixEpoch, 0).UTC()
	if at.Year() < 2015 || at.Year() > 2200 {
		return time.Time{}
	}
	return at
}
