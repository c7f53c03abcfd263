package azure

import (
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
)

// source is one way to get a token.
type source struct {
	mode       string
	credential azcore.TokenCredential
	// tenant is set when the credential must be asked for a tenant other than its own.
	tenant string
	// fix is the command to run when the source fails, where there is one.
	fix string
}

// source picks the credential. auto takes the first that is configured and does
// not move on when that one is refused: a wrong secret must not turn into
// reading as somebody else.
func (s *signIn) source(subscription string) (source, error) {
	options := s.reader.options
	if options.Credential != nil {
		return source{mode: options.Auth, credential: options.Credential, tenant: s.tenant, fix: s.loginCommand()}, nil
	}
	switch options.Auth {
	case authEnv:
		return s.envSource()
	case authWorkload:
		return s.workloadSource()
	case authManaged:
		return managedSource()
	case authAuto:
		if env, err := s.envSource(); err == nil {
			return env, nil
		}
		if workload, err := s.workloadSource(); err == nil {
			return workload, nil
		}
	}
	// The account is chosen by subscription because --tenant fails in Cloud Shell.
	credential, err := azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{Subscription: subscription})
	return source{mode: authCLI, credential: credential, fix: s.loginCommand()}, err
}

func (s *signIn) envSource() (source, error) {
	credential, err := azidentity.NewEnvironmentCredential(&azidentity.EnvironmentCredentialOptions{
		ClientOptions:            s.loginOptions(),
		DisableInstanceDiscovery: true,
	})
	env := source{mode: authEnv, credential: credential}
	if err == nil && s.tenant != "" && !strings.EqualFold(s.tenant, os.Getenv("AZURE_TENANT_ID")) {
		env.tenant = s.tenant
		if os.Getenv("AZURE_ADDITIONALLY_ALLOWED_TENANTS") == "" {
			env.fix = remedy.AllowTenant(oneLine(s.tenant)).String()
		}
	}
	return env, err
}

func (s *signIn) workloadSource() (source, error) {
	// azidentity accepts an empty value, which CI systems set for a secret that they lack.
	if os.Getenv("AZURE_FEDERATED_TOKEN_FILE") == "" {
		return source{mode: authWorkload}, errors.New("AZURE_FEDERATED_TOKEN_FILE is not set")
	}
	credential, err := azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions:            s.loginOptions(),
		DisableInstanceDiscovery: true,
		TenantID:                 s.tenant,
	})
	return source{mode: authWorkload, credential: credential}, err
}

func managedSource() (source, error) {
	var options azidentity.ManagedIdentityCredentialOptions
	if id := os.Getenv("AZURE_CLIENT_ID"); id != "" {
		options.ID = azidentity.ClientID(id)
	}
	credential, err := azidentity.NewManagedIdentityCredential(&options)
	return source{mode: authManaged, credential: credential}, err
}

func (s *signIn) loginOptions() azcore.ClientOptions {
	options := azcore.ClientOptions{Transport: &http.Client{Transport: s.reader.transport}}
	// azidentity reads AZURE_AUTHORITY_HOST only when the cloud names no authority.
	if os.Getenv("AZURE_AUTHORITY_HOST") == "" {
		options.Cloud.ActiveDirectoryAuthorityHost = s.cloud.authority
	}
	return options
}
