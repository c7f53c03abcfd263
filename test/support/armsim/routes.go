package armsim

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Route names one kind of request.
type Route string

// The routes of the simulator.
const (
	ScaleSetGet              Route = "scale set"
	ScaleSetGroupList        Route = "scale sets of a group"
	ScaleSetSubscriptionList Route = "scale sets of a subscription"
	InstanceList             Route = "instances"
	InstanceGet              Route = "instance"
	InstanceView             Route = "instance view"
	VMGet                    Route = "VM"
	VMGroupList              Route = "VMs of a group"
	VMSubscriptionList       Route = "VMs of a subscription"
	VMStatusList             Route = "VM statuses of a subscription"
	DiskOperationGet         Route = "disk operation"
	CommunityDefinition      Route = "community gallery image"
	SharedDefinition         Route = "shared gallery image"
	GalleryDefinition        Route = "private gallery image"
	OperationGet             Route = "operation"
	MarketplaceGet           Route = "Marketplace version"
	MarketplaceList          Route = "Marketplace versions"
	CommunityGet             Route = "community gallery version"
	CommunityList            Route = "community gallery versions"
	SharedGet                Route = "shared gallery version"
	SharedList               Route = "shared gallery versions"
	GalleryGet               Route = "private gallery version"
	GalleryList              Route = "private gallery versions"
	ManagedImageGet          Route = "managed image"
	UsageList                Route = "usages"
	SKUList                  Route = "SKUs"
)

type route struct {
	name Route
	// pattern alternates collections and "*" for a name.
	pattern []string
	// policy is the Compute budget that the route draws on, if any.
	policy string
	answer func(*exchange) reply
}

var routes = func() []*route {
	const (
		sub    = "subscriptions/*/providers/Microsoft.Compute/"
		group  = "subscriptions/*/resourceGroups/*/providers/Microsoft.Compute/"
		region = sub + "locations/*/"
		market = region + "publishers/*/artifacttypes/*/offers/*/skus/*/versions"
	)
	on := func(name Route, pattern, policy string, answer func(*exchange) reply) *route {
		return &route{name, strings.Split(pattern, "/"), policy, answer}
	}
	return []*route{
		on(ScaleSetGet, group+"virtualMachineScaleSets/*", "GetVMScaleSet", getResource),
		on(ScaleSetGroupList, group+"virtualMachineScaleSets", "HighCostGetVMScaleSet", listResources),
		on(ScaleSetSubscriptionList, sub+"virtualMachineScaleSets", "HighCostGetVMScaleSet", listResources),
		on(InstanceList, group+"virtualMachineScaleSets/*/virtualMachines", "HighCostGetVMScaleSet", listInstances),
		on(InstanceGet, group+"virtualMachineScaleSets/*/virtualMachines/*", "GetVMScaleSetVM", getResource),
		on(InstanceView, group+"virtualMachineScaleSets/*/virtualMachines/*/instanceView", "GetVMScaleSetVM", getView),
		on(VMGet, group+"virtualMachines/*", "LowCostGet", getResource),
		on(VMGroupList, group+"virtualMachines", "HighCostGet", listVMs),
		on(VMSubscriptionList, sub+"virtualMachines", "HighCostGet", listVMs),
		on(VMStatusList, sub+"virtualMachines", "HighCostGet", listStatuses),
		on(DiskOperationGet, region+"diskOperations/*", "GetOperation", getOperation),
		on(CommunityDefinition, region+"communityGalleries/*/images/*", "", getRegional("NotFound")),
		on(SharedDefinition, region+"sharedGalleries/*/images/*", "", getRegional("NotFound")),
		on(GalleryDefinition, group+"galleries/*/images/*", "", getResource),
		on(OperationGet, region+"operations/*", "GetOperation", getOperation),
		on(MarketplaceGet, market+"/*", "", getRegional("NotFound")),
		on(MarketplaceList, market, "", listMarketplace),
		on(CommunityGet, region+"communityGalleries/*/images/*/versions/*", "", getRegional("GalleryImageNotFound")),
		on(CommunityList, region+"communityGalleries/*/images/*/versions", "", listRegional),
		on(SharedGet, region+"sharedGalleries/*/images/*/versions/*", "", getRegional("GalleryImageNotFound")),
		on(SharedList, region+"sharedGalleries/*/images/*/versions", "", listRegional),
		on(GalleryGet, group+"galleries/*/images/*/versions/*", "", getResource),
		on(GalleryList, group+"galleries/*/images/*/versions", "", listGalleryVersions),
		on(ManagedImageGet, group+"images/*", "", getResource),
		on(UsageList, region+"usages", "", listUsages),
		on(SKUList, sub+"skus", "", listSKUs),
	}
}()

func matchRoute(parts []string, statusOnly bool) *route {
	for _, r := range routes {
		if statusOnly != (r.name == VMStatusList) {
			continue
		}
		if slices.EqualFunc(r.pattern, parts, func(want, got string) bool { return want == "*" || strings.EqualFold(want, got) }) {
			return r
		}
	}
	return nil
}

// action derives the RBAC action from the path, as ARM does: the provider and the collections under it.
func (r *route) action() string {
	types := slices.Clone(r.pattern[slices.Index(r.pattern, "providers")+1:])
	return strings.Join(slices.DeleteFunc(types, func(part string) bool { return part == "*" }), "/") + "/read"
}

func (x *exchange) expanded() bool { return x.query.Get("$expand") != "" }

func getResource(x *exchange) reply {
	switch doc := x.server.store.docs[x.path]; {
	case doc == nil:
		return notFound("ResourceNotFound")
	case x.expanded():
		return ok(doc.expanded)
	default:
		return ok(doc.plain)
	}
}

func getView(x *exchange) reply {
	doc := x.server.store.docs[path.Dir(x.path)]
	if doc == nil {
		return notFound("NotFound")
	}
	return ok(doc.view)
}

// bodies renders the documents that the role may see; a list leaves the others out without a word.
func (x *exchange) bodies(docs []*document) [][]byte {
	items := make([][]byte, 0, len(docs))
	for _, doc := range docs {
		switch {
		case !x.server.role.covers(doc.key):
		case x.expanded():
			items = append(items, doc.listed)
		default:
			items = append(items, doc.plain)
		}
	}
	return items
}

func listResources(x *exchange) reply { return x.page(x.bodies(x.server.store.lists[x.path])) }

func listGalleryVersions(x *exchange) reply {
	if len(x.server.store.lists[x.path]) == 0 {
		return notFound("ParentResourceNotFound")
	}
	return listResources(x)
}

func listInstances(x *exchange) reply {
	set := x.server.store.docs[path.Dir(x.path)]
	switch {
	case set == nil:
		return notFound("ParentResourceNotFound")
	case !set.flexible:
		return listResources(x)
	case x.expanded():
		return armError(http.StatusBadRequest, "BadRequest", "Operation 'VirtualMachineScaleSets.virtualMachines.GET' is not allowed on this scale set.")
	}
	var items [][]byte
	for _, member := range x.server.store.lists[membersOf(set.key)] {
		items = append(items, render(object{"id": set.id + "/virtualMachines/" + member.name, "instanceId": member.name, "name": member.name}))
	}
	return x.page(items)
}

var (
	memberFilter   = regexp.MustCompile(`^'virtualMachineScaleSet/id' eq '([^']+)'$`)
	locationFilter = regexp.MustCompile(`^location eq '([^']+)'$`)
)

func listVMs(x *exchange) reply {
	if !x.query.Has("$filter") && !x.expanded() {
		return listResources(x)
	}
	filter := memberFilter.FindStringSubmatch(x.query.Get("$filter"))
	if filter == nil {
		return armError(http.StatusBadRequest, "BadRequest", "$filter must name a scale set, and $expand needs that filter.")
	}
	return x.page(x.bodies(x.server.store.lists[membersOf(strings.ToLower(filter[1]))]))
}

// listStatuses serves statusOnly=true, which gives brief views and no models.
func listStatuses(x *exchange) reply {
	var items [][]byte
	for _, doc := range x.server.store.lists[x.path] {
		if x.server.role.covers(doc.key) {
			items = append(items, doc.status)
		}
	}
	return x.page(items)
}

func getOperation(x *exchange) reply {
	doc := x.server.store.docs[operationKey(path.Base(x.path))]
	if doc == nil {
		return notFound("NotFound")
	}
	if doc.inProgress {
		x.w.Header().Set("Retry-After", "61")
	}
	return ok(doc.plain)
}

// regionalKey drops the subscription: every one sees the same public images.
func (x *exchange) regionalKey() string { return "/" + strings.Join(x.parts[4:], "/") }

func getRegional(missingCode string) func(*exchange) reply {
	return func(x *exchange) reply {
		if doc := x.server.store.docs[x.regionalKey()]; doc != nil {
			return ok(doc.plain)
		}
		return notFound(missingCode)
	}
}

func listRegional(x *exchange) reply {
	docs := x.server.store.lists[x.regionalKey()]
	if len(docs) == 0 {
		return notFound("GalleryImageNotFound")
	}
	return x.page(plainBodies(docs))
}

func listMarketplace(x *exchange) reply {
	var items [][]byte
	for _, doc := range x.server.store.lists[x.regionalKey()] {
		items = append(items, doc.listed)
	}
	if len(items) == 0 {
		return notFound("NotFound")
	}
	return reply{status: http.StatusOK, body: array(items)}
}

func listUsages(x *exchange) reply { return x.page(plainBodies(x.server.store.lists[x.path])) }

func listSKUs(x *exchange) reply {
	filter := locationFilter.FindStringSubmatch(x.query.Get("$filter"))
	if filter == nil {
		return armError(http.StatusBadRequest, "BadRequest", "The simulator lists SKUs only by location.")
	}
	return pageOf(plainBodies(x.server.store.lists[skusOf(filter[1])]), "")
}

func plainBodies(docs []*document) [][]byte {
	items := make([][]byte, len(docs))
	for i, doc := range docs {
		items[i] = doc.plain
	}
	return items
}
