package clusterapi

import "github.com/blang/semver/v4"

// coreDNSLimits gives, by the core's minor and from each patch on, the newest CoreDNS that its control plane can migrate to.
// It is from the version of github.com/coredns/corefile-migration in each tag's go.mod. A limit with no patch allows any patch.
var coreDNSLimits = map[uint64]map[uint64]string{
	5:  {0: "1.10.1", 1: "1.11.1"},
	6:  {0: "1.11.1"},
	7:  {0: "1.11.1", 9: "1.11.3"},
	8:  {0: "1.11.3", 9: "1.12.0", 12: "1.12.1"},
	9:  {0: "1.11.3", 4: "1.12.0", 7: "1.12.1", 11: "1.12.3"},
	10: {0: "1.12.1", 5: "1.12.3", 7: "1.12.4", 8: "1.13.1"},
	11: {0: "1.12.3", 2: "1.12.4", 3: "1.13.1", 6: "1.14.1"},
	12: {0: "1.13.1", 3: "1.14.1", 5: "1.14.2", 8: "1.14"},
	13: {0: "1.14.2", 2: "1.14"},
}

// CoreDNSTooNew reports whether a release is known to refuse a move to a CoreDNS version, and gives its limit.
func CoreDNSTooNew(core string, coreDNS semver.Version) (limit string, tooNew bool) {
	c, err := semver.ParseTolerant(core)
	if err != nil || c.Major != 1 || c.Patch > support[c.Minor].latest || coreDNSLimits[c.Minor] == nil {
		return "", false
	}
	for patch := c.Patch; limit == ""; patch-- {
		limit = coreDNSLimits[c.Minor][patch]
	}
	newest, err := semver.Parse(limit)
	if err != nil {
		newest, _ = semver.ParseTolerant(limit)
		newest.Patch = coreDNS.Patch
	}
	return limit, coreDNS.GT(newest)
}
