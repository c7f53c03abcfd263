package armsim

import (
	"slices"
	"strings"
)

// Role is what the caller may read. The zero value allows everything.
type Role struct {
	// Actions, unless nil, are the only RBAC actions allowed.
	Actions []string
	// Groups, unless nil, are the only resource groups in which the role is assigned.
	Groups []string
	// FilterLists makes a subscription-wide list answer with what lies in Groups, instead of 403.
	FilterLists bool
}

// SetRole limits the caller from now on.
func (s *Server) SetRole(role Role) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.role = role
}

func (r Role) admits(x *exchange) bool {
	if r.Actions != nil && !containsFold(r.Actions, x.route.action()) {
		return false
	}
	switch x.route.name {
	case OperationGet, DiskOperationGet:
		// Rights on the resource group are enough for its operations.
		return true
	case ScaleSetSubscriptionList, VMSubscriptionList, VMStatusList:
		return r.Groups == nil || r.FilterLists
	}
	return r.covers(x.path)
}

// covers takes a lower-case path.
func (r Role) covers(path string) bool {
	if r.Groups == nil {
		return true
	}
	_, rest, inGroup := strings.Cut(path, "/resourcegroups/")
	group, _, _ := strings.Cut(rest, "/")
	return inGroup && containsFold(r.Groups, group)
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(other string) bool { return strings.EqualFold(other, word) })
}
