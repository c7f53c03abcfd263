package azure

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

const signInTimeout = 45 * time.Second

// signIn holds the one token of a tenant in a cloud, or the one failure to get it.
type signIn struct {
	reader *Reader
	cloud  azureCloud
	tenant string
	// label names the sign-in in reports.
	label string

	mu sync.Mutex
	// candidates are the subscriptions by which an az account may be chosen, sorted.
	candidates []string

	// rejected holds the last Authorization header that ARM answered with 401.
	rejected atomic.Value

	// turn guards the fields below. It is a channel so that waiting ends with a context.
	turn    chan struct{}
	token   azcore.AccessToken
	renewAt time.Time
	// inherited is true for a token of an earlier round. Only such a one is replaced when it is rejected.
	inherited bool
	failed    *failure
	// unknown holds az's refusal of each subscription that it does not know.
	unknown map[string]*failure
}

// signInFor must be called with r.mu held.
func (r *Reader) signInFor(cloud azureCloud, account state.Account) *signIn {
	tenant := strings.ToLower(account.Tenant)
	label := "Azure sign-in for tenant " + tenant
	if tenant == "" {
		label = "Azure sign-in for subscription " + strings.ToLower(account.Subscription)
	}
	if cloud.name != state.PublicCloud {
		label += " in " + cloud.name
	}
	s := r.signIns[label]
	if s == nil {
		s = &signIn{reader: r, cloud: cloud, tenant: tenant, label: label, turn: make(chan struct{}, 1), unknown: map[string]*failure{}}
		r.signIns[label] = s
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, found := slices.BinarySearch(s.candidates, account.Subscription); !found {
		s.candidates = slices.Insert(s.candidates, at, account.Subscription)
	}
	return s
}

// GetToken implements azcore.TokenCredential for all the clients of the tenant.
func (s *signIn) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return azcore.AccessToken{}, ctx.Err()
	}
	if s.failed != nil {
		return azcore.AccessToken{}, s.failed
	}
	if revoked := s.inherited && s.rejected.Load() == "Bearer "+s.token.Token; !revoked && time.Now().Before(s.renewAt) {
		return s.token, nil
	}
	s.mu.Lock()
	candidates := slices.Clone(s.candidates)
	s.mu.Unlock()
	for _, subscription := range candidates {
		if s.unknown[subscription] != nil {
			continue
		}
		token, f := s.fetch(ctx, request.Scopes, subscription)
		switch {
		case ctx.Err() != nil:
			return azcore.AccessToken{}, ctx.Err()
		case f == nil:
			s.token, s.renewAt, s.inherited = token, renewalTime(token), false
			return token, nil
		case unknownSubscription.MatchString(f.why):
			s.unknown[subscription] = f
		default:
			s.failed = f
			return azcore.AccessToken{}, f
		}
	}
	return azcore.AccessToken{}, s.unknown[candidates[0]]
}

// renewalTime is a minute before the token expires, or half way through a shorter life.
func renewalTime(token azcore.AccessToken) time.Time {
	life := time.Until(token.ExpiresOn)
	if life <= 0 {
		// A wrong clock must not start az for every request.
		return time.Now().Add(time.Minute)
	}
	return time.Now().Add(max(life-time.Minute, life/2))
}

// nextRound lets a sign-in that failed be tried again.
func (s *signIn) nextRound() {
	s.failed, s.inherited = nil, true
	clear(s.unknown)
}

// unknownSubscription matches the ways in which az says that no account of its own has the subscription.
var unknownSubscription = regexp.MustCompile(`(?i)subscription.*(not found|not recognized|(doesn't|does not) exist)`)

func (s *signIn) fetch(ctx context.Context, scopes []string, subscription string) (azcore.AccessToken, *failure) {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	var token azcore.AccessToken
	source, err := s.source(subscription)
	if err == nil {
		s.reader.log(s.label + " through " + source.mode)
		token, err = source.credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: scopes, TenantID: source.tenant})
	}
	switch {
	case err == nil && token.Token == "":
		err = errors.New("the answer held no token")
	case err == nil:
		return token, nil
	case ctx.Err() != nil:
		err = errors.New("no answer within " + signInTimeout.String())
	}
	return token, &failure{why: "sign-in through " + source.mode + " failed: " + signInCause(err), fix: source.fix, shared: s.label, final: true}
}

var (
	entraError     = regexp.MustCompile(`AADSTS\d+: .*?(\.\s|\.$|\\r|\r|\n|"|$)`)
	credentialName = regexp.MustCompile(`^\w+Credential(\.GetToken\(\))?: `)
)

// signInCause keeps the sentence that names the cause, and drops trace IDs and times.
func signInCause(err error) string {
	text := credentialName.ReplaceAllString(err.Error(), "")
	if sentence := entraError.FindString(text); sentence != "" {
		return strings.TrimRight(strings.TrimSuffix(sentence, `\r`), ".\" \r\n")
	}
	if _, after, found := strings.Cut(text, "ERROR: "); found {
		text = after
	}
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	text, _, _ = strings.Cut(text, " To troubleshoot, visit")
	if strings.HasPrefix(text, "executable not found on path") {
		return "az is not on PATH; install the Azure CLI, or choose another --azure-auth"
	}
	return text
}

// loginCommand signs az in to this tenant and cloud.
func (s *signIn) loginCommand() string {
	var cloud string
	if s.cloud.name != state.PublicCloud {
		cloud = s.cloud.cliName
	}
	return remedy.AzLogin(cloud, oneLine(s.tenant)).String()
}
