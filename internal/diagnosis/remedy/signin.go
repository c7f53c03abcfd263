package remedy

// AzLogin signs az in. The cloud is az's name for it, or empty for the public one.
func AzLogin(cloud, tenant string) Command {
	login := New("az", "login")
	if tenant != "" {
		login = login.With("--tenant", tenant)
	}
	if cloud == "" {
		return login
	}
	return New("az", "cloud", "set", "--name", cloud) + " && " + login
}

// AllowTenant lets a credential from the environment sign in to a tenant other than its own.
func AllowTenant(tenant string) Command {
	return "export AZURE_ADDITIONALLY_ALLOWED_TENANTS=" + New(tenant)
}
