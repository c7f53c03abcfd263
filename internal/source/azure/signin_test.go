//go:build unix

package azure

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

// signInWorld has the environment that a user's test has: a stub az, SSL_CERT_FILE and nothing else.
func signInWorld(t *testing.T, options armsim.AzOptions) (*armsim.Server, *armsim.Az) {
	sim, az := armsim.Start(t, armsim.Options{}), armsim.StubAz(t, options)
	for _, entry := range sim.Env(az) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Setenv("AZURE_ADDITIONALLY_ALLOWED_TENANTS", "")
	return sim, az
}

// loopbackReader uses real credentials, and can dial nothing but loopback.
func loopbackReader(t *testing.T, sim *armsim.Server, auth string) *Reader {
	reader := newReader(t, Options{Auth: auth, Endpoint: sim.URL, Limits: quick(sim).Limits})
	reader.transport.Proxy = nil
	reader.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			t.Errorf("tried to dial %s", address)
			return nil, net.ErrClosed
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return reader
}

func poolsIn(sim *armsim.Server, accounts ...state.Account) state.Wants {
	var wants state.Wants
	for _, account := range accounts {
		for i := range 3 {
			id := sim.AddPool(armsim.Pool{Subscription: account.Subscription, Group: fmt.Sprint("rg", i), Name: "p"})
			wants.ScaleSets = append(wants.ScaleSets, state.ResourceWant{Account: account, ID: id})
		}
	}
	return wants
}

func TestOneStartOfAzPerTenantAndCloud(t *testing.T) {
	sim, az := signInWorld(t, armsim.AzOptions{})
	reader, st := loopbackReader(t, sim, ""), &state.State{}
	reader.Read(t.Context(), st, poolsIn(sim,
		state.Account{Tenant: "a", Subscription: "s2"}, state.Account{Tenant: "A", Subscription: "s1", Cloud: "AzurePublicCloud"},
		state.Account{Tenant: "b", Subscription: "s3"}, state.Account{Subscription: "s4"},
		state.Account{Tenant: "a", Subscription: "s5", Cloud: "AzureUSGovernmentCloud"}, state.Account{Tenant: "a", Subscription: "s6", Cloud: "AzureChinaCloud"}))
	reader.Read(t.Context(), st, poolsIn(sim, state.Account{Tenant: "a", Subscription: "s7"}))
	expectAllOK(t, st)
	const command = "account get-access-token -o json --resource https://management.core."
	want := []string{
		command + "chinacloudapi.cn/ --subscription s6", command + "usgovcloudapi.net/ --subscription s5",
		command + "windows.net/ --subscription s1", command + "windows.net/ --subscription s3", command + "windows.net/ --subscription s4",
	}
	if starts := slices.Sorted(slices.Values(az.Starts())); !slices.Equal(starts, want) {
		t.Errorf("az was started as %q", starts)
	}
}

func TestFailedSignInIsTriedOnceAndShared(t *testing.T) {
	for _, test := range []struct {
		account             state.Account
		stderr, why, shared string
		fix                 string
	}{
		{
			state.Account{Tenant: "a"}, "WARNING: old\nERROR: Please run 'az login' to setup account.",
			"Please run 'az login' to setup account.", "tenant a", "az login --tenant a",
		},
		{
			state.Account{Tenant: "a'; id", Cloud: "AzureChinaCloud"}, "ERROR: AADSTS700082: The refresh token has expired. Trace ID: 1 Timestamp: 2\nmore",
			"AADSTS700082: The refresh token has expired", "tenant a'; id in AzureChinaCloud", `az cloud set --name AzureChinaCloud && az login --tenant 'a'\''; id'`,
		},
	} {
		sim, az := signInWorld(t, armsim.AzOptions{Error: test.stderr})
		reader, st := loopbackReader(t, sim, authCLI), &state.State{}
		for _, subscription := range []string{"s1", "s2"} {
			test.account.Subscription = subscription
			reader.Read(t.Context(), st, poolsIn(sim, test.account))
		}
		expectReads(t, st, state.ReadScaleSet, state.Failed, 6, "")
		for _, read := range st.Reads {
			if read.Why != "sign-in through cli failed: "+test.why || read.Shared != "Azure sign-in for "+test.shared || read.Fix != test.fix {
				t.Fatalf("read: %+v", read)
			}
		}
		if len(az.Starts()) != 1 || sim.Count() != 0 {
			t.Errorf("%d starts of az and %d requests", len(az.Starts()), sim.Count())
		}
	}
}

func TestSubscriptionUnknownToAzSparesItsTenant(t *testing.T) {
	sim, az := signInWorld(t, armsim.AzOptions{Unknown: []string{"s1", "s2"}})
	sim.Inject(armsim.Fault{Path: "/s2/", Effect: armsim.Error(404, "SubscriptionNotFound")})
	reader, st := loopbackReader(t, sim, authCLI), &state.State{}
	reader.Read(t.Context(), st, poolsIn(sim, state.Account{Tenant: "a", Subscription: "s1"}))
	expectReads(t, st, state.ReadScaleSet, state.Failed, 3, "Subscription 's1' not found")
	st = &state.State{}
	reader.Read(t.Context(), st, poolsIn(sim, state.Account{Tenant: "a", Subscription: "s2"}, state.Account{Tenant: "a", Subscription: "s3"}))
	expectReads(t, st, state.ReadScaleSet, state.Failed, 3, "subscription s2")
	expectReads(t, st, state.ReadScaleSet, state.OK, 3, "")
	if len(az.Starts()) != 3 {
		t.Errorf("az was started as %q", az.Starts())
	}
}

func TestSourceThatIsNotThere(t *testing.T) {
	sim, _ := signInWorld(t, armsim.AzOptions{})
	t.Setenv("PATH", t.TempDir())
	for auth, why := range map[string]string{authAuto: "az is not on PATH", authEnv: "AZURE_TENANT_ID", authWorkload: "AZURE_FEDERATED_TOKEN_FILE"} {
		st := &state.State{}
		loopbackReader(t, sim, auth).Read(t.Context(), st, poolsIn(sim, account))
		expectReads(t, st, state.ReadScaleSet, state.Failed, 3, why)
	}
}

// stubAuthority serves Entra's two endpoints, and returns how each token was asked for.
func stubAuthority(t *testing.T, sim *armsim.Server) func() []string {
	var mu sync.Mutex
	var grants []string
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		tenant := strings.Split(req.URL.Path, "/")[1]
		if base := "https://" + req.Host + "/" + tenant; req.Method == http.MethodGet {
			fmt.Fprintf(w, `{"token_endpoint":%q,"authorization_endpoint":%q,"issuer":%q}`, base+"/oauth2/v2.0/token", base+"/oauth2/v2.0/authorize", base+"/v2.0")
			return
		}
		mu.Lock()
		defer mu.Unlock()
		grants = append(grants, tenant+" "+req.FormValue("client_secret")+req.FormValue("client_assertion"))
		if req.FormValue("client_secret") == "wrong" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error":"invalid_client","error_description":"AADSTS7000215: Invalid client secret provided.\r\nTrace ID: 1"}`)
			return
		}
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600,"token_type":"Bearer"}`, armsim.Token)
	}))
	server.TLS = sim.TLS()
	server.StartTLS()
	t.Cleanup(server.Close)
	t.Setenv("AZURE_AUTHORITY_HOST", server.URL)
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return grants
	}
}

func TestAutoPrefersEnvThenWorkloadIdentity(t *testing.T) {
	for name, test := range map[string]struct {
		secret, tenant, allowed string
		grants                  []string
		why, fix                string
	}{
		"secret":                 {secret: "right", tenant: "A", grants: []string{"a right"}},
		"wrong secret":           {secret: "wrong", tenant: "a", grants: []string{"a wrong"}, why: "sign-in through env failed: AADSTS7000215: Invalid client secret provided"},
		"another tenant":         {secret: "right", tenant: "b", why: `tenant "b"`, fix: "export AZURE_ADDITIONALLY_ALLOWED_TENANTS=b"},
		"another allowed tenant": {secret: "right", tenant: "b", allowed: "b", grants: []string{"b right"}},
		"workload identity":      {tenant: "b", grants: []string{"b assertion"}},
	} {
		t.Run(name, func(t *testing.T) {
			sim, az := signInWorld(t, armsim.AzOptions{})
			grants := stubAuthority(t, sim)
			file := filepath.Join(t.TempDir(), "token")
			if err := os.WriteFile(file, []byte("assertion"), 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv("AZURE_TENANT_ID", "a")
			t.Setenv("AZURE_CLIENT_ID", "client")
			t.Setenv("AZURE_CLIENT_SECRET", test.secret)
			t.Setenv("AZURE_FEDERATED_TOKEN_FILE", file)
			t.Setenv("AZURE_ADDITIONALLY_ALLOWED_TENANTS", test.allowed)
			st := &state.State{}
			loopbackReader(t, sim, authAuto).Read(t.Context(), st, poolsIn(sim,
				state.Account{Tenant: test.tenant, Subscription: "s1"}, state.Account{Tenant: test.tenant, Subscription: "s2"}))
			if test.why == "" {
				expectAllOK(t, st)
			} else {
				expectReads(t, st, state.ReadScaleSet, state.Failed, 6, test.why)
			}
			if !slices.Equal(grants(), test.grants) || len(az.Starts()) != 0 || st.Reads[0].Fix != test.fix || strings.Contains(st.Reads[0].Why, "Trace") {
				t.Errorf("grants %q, az %q, read %+v", grants(), az.Starts(), st.Reads[0])
			}
		})
	}
}
