package kube

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth providers that kubectl has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

// BindFlags adds kubectl's connection flags, such as --as and --request-timeout.
// It leaves out --kubeconfig, --context and --namespace, which also apply to files.
func (o *Options) BindFlags(flags *pflag.FlagSet) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.CurrentContext.LongName = ""
	names.ContextOverrideFlags.Namespace.LongName = ""
	names.ContextOverrideFlags.ClusterName.Description = "the kubeconfig's cluster to connect to; to narrow the run, use --cluster-name"
	names.Timeout.Description = "how long to wait for one Kubernetes request (0: 20s)"
	clientcmd.BindOverrideFlags(&o.Overrides, flags, names)
}

// Connection returns the flags of BindFlags that choose the server or the identity, for printed commands to repeat. It leaves out each secret's value.
func (o *Options) Connection() []state.ConnectionFlag {
	var flags []state.ConnectionFlag
	add := func(name string, secret bool, values ...string) {
		for _, value := range values {
			switch {
			case value == "":
			case secret:
				flags = append(flags, state.ConnectionFlag{Name: name, Secret: true})
			default:
				flags = append(flags, state.ConnectionFlag{Name: name, Value: value})
			}
		}
	}
	cluster, user := o.Overrides.ClusterInfo, o.Overrides.AuthInfo
	add(clientcmd.FlagClusterName, false, o.Overrides.Context.Cluster)
	add(clientcmd.FlagAPIServer, strings.Contains(cluster.Server, "@"), cluster.Server)
	add(clientcmd.FlagTLSServerName, false, cluster.TLSServerName)
	add(clientcmd.FlagCAFile, false, cluster.CertificateAuthority)
	if cluster.InsecureSkipTLSVerify {
		add(clientcmd.FlagInsecure, false, "true")
	}
	add(clientcmd.FlagAuthInfoName, false, o.Overrides.Context.AuthInfo)
	add(clientcmd.FlagCertFile, false, user.ClientCertificate)
	add(clientcmd.FlagKeyFile, false, user.ClientKey)
	add(clientcmd.FlagBearerToken, true, user.Token)
	add(clientcmd.FlagUsername, false, user.Username)
	add(clientcmd.FlagPassword, true, user.Password)
	add(clientcmd.FlagImpersonate, false, user.Impersonate)
	add(clientcmd.FlagImpersonateUID, false, user.ImpersonateUID)
	add(clientcmd.FlagImpersonateGroup, false, user.ImpersonateGroups...)
	return flags
}

// loadConfig follows kubectl's loading rules, without its last resort of
// localhost:8080. The context's name is empty for a pod's own service account.
func loadConfig(path, contextName string, overrides clientcmd.ConfigOverrides) (*rest.Config, string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	rules.WarnIfAllMissing = false
	rules.MigrationRules = nil // migrating writes a file
	overrides.CurrentContext = contextName
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &overrides)
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, "", fmt.Errorf("cannot load the kubeconfig: %s; check --kubeconfig and KUBECONFIG", text.RedactedLine(err.Error()))
	}
	if contextName != "" && raw.Contexts[contextName] == nil {
		return nil, "", fmt.Errorf("the kubeconfig has no context %q; list them with kubectl config get-contexts", contextName)
	}
	if name := overrides.Context.Cluster; name != "" && raw.Clusters[name] == nil {
		return nil, "", fmt.Errorf("the kubeconfig has no cluster %q; to narrow the run to a Cluster, use --cluster-name", name)
	}
	contextName = cmp.Or(contextName, raw.CurrentContext)
	config, err := loader.ClientConfig()
	switch {
	case err == nil:
		// For a pod's service account, client-go drops --as in silence.
		if as := overrides.AuthInfo; as.Impersonate != "" {
			config.Impersonate = rest.ImpersonationConfig{UserName: as.Impersonate, UID: as.ImpersonateUID, Groups: as.ImpersonateGroups}
		}
		return config, contextName, nil
	case !clientcmd.IsEmptyConfig(err):
		return nil, "", fmt.Errorf("cannot use the kubeconfig: %s; check it with kubectl config view", text.RedactedLine(err.Error()))
	case contextName != "":
		return nil, "", fmt.Errorf("context %q names no server; check it with kubectl config view", contextName)
	case len(raw.Contexts) > 0:
		return nil, "", errors.New("the kubeconfig has no current context: choose one with --context")
	}
	return nil, "", errors.New("no cluster is configured: set KUBECONFIG, pass --kubeconfig, or read saved state with -f")
}

// untrustedConfig reads a kubeconfig that came from a cluster. Whoever can
// write that Secret must not be able to run a program here or have a local file
// sent to their server. Its errors quote nothing, since any part may be secret.
func untrustedConfig(data []byte) (*rest.Config, error) {
	raw, err := clientcmd.Load(data)
	if err != nil {
		return nil, errors.New("holds no valid kubeconfig")
	}
	// This comes before validation, which opens the files that a kubeconfig names.
	if feature := unsafeFeature(raw); feature != "" {
		return nil, fmt.Errorf("is refused, because its kubeconfig has %s", feature)
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*raw, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, errors.New("holds no valid kubeconfig")
	}
	return config, nil
}

func unsafeFeature(config *clientcmdapi.Config) string {
	for _, user := range config.AuthInfos {
		switch {
		case user.Exec != nil:
			return "an exec plugin"
		case user.AuthProvider != nil:
			return "an auth provider"
		case user.TokenFile != "" || user.ClientCertificate != "" || user.ClientKey != "":
			return "a file path"
		}
	}
	for _, cluster := range config.Clusters {
		if cluster.CertificateAuthority != "" {
			return "a file path"
		}
	}
	return ""
}
