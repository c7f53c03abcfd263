package azure

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

const publicHost = "management.azure.com"

// azureCloud is one of Azure's separate installations.
type azureCloud struct {
	// name is CAPZ's spelling, and cliName that of az.
	name, cliName string
	authority     string
	host          string
	audience      string
}

func cloudNamed(name string) (azureCloud, error) {
	name = cmp.Or(name, state.PublicCloud)
	for _, known := range []azureCloud{
		{state.PublicCloud, "AzureCloud", cloud.AzurePublic.ActiveDirectoryAuthorityHost, publicHost, "https://management.core.windows.net/"},
		{"AzureUSGovernmentCloud", "AzureUSGovernment", cloud.AzureGovernment.ActiveDirectoryAuthorityHost, "management.usgovcloudapi.net", "https://management.core.usgovcloudapi.net/"},
		{"AzureChinaCloud", "AzureChinaCloud", cloud.AzureChina.ActiveDirectoryAuthorityHost, "management.chinacloudapi.cn", "https://management.core.chinacloudapi.cn/"},
	} {
		if strings.EqualFold(name, known.name) || strings.EqualFold(name, known.cliName) {
			return known, nil
		}
	}
	return azureCloud{}, &failure{
		why:    fmt.Sprintf("cloud %q is not supported: only the public, US Government and China clouds are", name),
		shared: fmt.Sprintf("Azure cloud %q", name),
	}
}
