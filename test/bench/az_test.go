//go:build bench

package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
)

// azSettings switch off all that az sends unasked.
const azSettings = `[cloud]
name = loopback
[core]
collect_telemetry = false
survey_message = false
error_recommendation = off
first_run = no
[auto-upgrade]
enable = false
[extension]
use_dynamic_install = no
`

// azEndpoints are all those of a cloud, but for the resource manager and the authority.
const azEndpoints = `management sql_management batch_resource_id gallery active_directory_resource_id active_directory_graph_resource_id
	microsoft_graph_resource_id active_directory_data_lake_resource_id vm_image_alias_doc media_resource_id ossrdbms_resource_id
	log_analytics_resource_id app_insights_resource_id app_insights_telemetry_channel_resource_id synapse_analytics_resource_id
	attestation_resource_id portal azmirror_storage_account_resource_id`

// realAz is the Azure CLI, signed in to a cloud that is all on loopback.
type realAz struct {
	b            *testing.B
	program, dir string
	env          []string
}

func startAz(b *testing.B, arm *armsim.Server) *realAz {
	az := &realAz{b: b, program: tool(b, "az", "install the Azure CLI (Debian: apt install azure-cli)"), dir: b.TempDir()}
	authority := httptest.NewUnstartedServer(http.HandlerFunc(serveAuthority))
	authority.TLS = arm.TLS()
	authority.StartTLS()
	b.Cleanup(authority.Close)
	// Whatever az might send to another host ends here.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		b.Errorf("az tried to reach %s", req.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	b.Cleanup(proxy.Close)

	// With an AD FS authority, az asks no public host whether to trust it. Debian's az has the Compute API of this profile only.
	cloud := fmt.Sprintf("[loopback]\nprofile = 2020-09-01-hybrid\nendpoint_resource_manager = %s\nendpoint_active_directory = %s/adfs\n", arm.URL, authority.URL)
	for endpoint := range strings.FieldsSeq(azEndpoints) {
		cloud += "endpoint_" + endpoint + " = " + arm.URL + "\n"
	}
	az.write("config", azSettings)
	az.write("clouds.config", cloud)
	az.write("azureProfile.json", fmt.Sprintf(`{"installationId": %[2]q, "subscriptions": [{"id": %[1]q, "name": "bench", "state": "Enabled", "isDefault": true,
		"tenantId": %[2]q, "environmentName": "loopback", "user": {"name": "bench", "type": "servicePrincipal"}}]}`, fleetgen.Subscription, fleetgen.Tenant))
	az.write("service_principal_entries.json", fmt.Sprintf(`[{"tenant": %q, "client_id": "bench", "client_secret": "stub"}]`, fleetgen.Tenant))

	certificate := arm.CertFile()
	az.env = []string{
		"AZURE_CONFIG_DIR=" + az.dir, "REQUESTS_CA_BUNDLE=" + certificate, "SSL_CERT_FILE=" + certificate,
		"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1",
	}
	return az
}

func serveAuthority(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if req.Method == http.MethodGet {
		fmt.Fprintf(w, `{"issuer": "%[1]s", "authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token"}`, "https://"+req.Host+"/adfs")
		return
	}
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 86400}`, armsim.Token)
}

func (az *realAz) write(name, content string) {
	check(az.b, os.WriteFile(filepath.Join(az.dir, name), []byte(content), 0o600))
}

// environment is for one start. az looks for updates whenever it has no record of a check, and
// drops a record of another version, so the record is written anew each time.
func (az *realAz) environment() []string {
	az.write("versionCheck.json", `{"versions": {"core": {"local": "2.45.0"}}}`)
	return az.env
}

func (az *realAz) listInstances(pool fleetgen.Pool) cost {
	c := measure(az.b, az.environment(), az.program, "vmss", "list-instances", "-g", pool.ResourceGroup(), "-n", pool.Name, "--expand", "instanceView")
	text, err := os.ReadFile(c.output)
	check(az.b, err)
	if listed := strings.Count(string(text), `"instanceId"`); listed != pool.Instances {
		az.b.Fatalf("az listed %d instances of %d", listed, pool.Instances)
	}
	return c
}
