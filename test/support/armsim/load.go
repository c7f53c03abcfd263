package armsim

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// LoadDir loads every .json file of a folder, such as a capture.
func (s *Server) LoadDir(dir string) {
	s.tb.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil || len(files) == 0 {
		s.tb.Fatalf("armsim: no .json files in %s", dir)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err == nil {
			err = s.load(data)
		}
		if err != nil {
			s.tb.Fatalf("armsim: %s: %v", file, err)
		}
	}
}

// Load takes ARM's JSON for one document or for a {"value": [...]} page: scale
// sets, instances, VMs, private gallery versions, managed images or operations.
// A document replaces an earlier one with its ID.
func (s *Server) Load(data []byte) {
	s.tb.Helper()
	if err := s.load(data); err != nil {
		s.tb.Fatalf("armsim: %v", err)
	}
}

// fields is a JSON object decoded one level deep, so that the rest is served as it came.
type fields map[string]json.RawMessage

// text, child and children give the zero value for a field that is missing or of another type.
func (f fields) text(name string) (text string) {
	_ = json.Unmarshal(f[name], &text)
	return text
}

func (f fields) child(name string) (child fields) {
	_ = json.Unmarshal(f[name], &child)
	return child
}

func (f fields) children(name string) (children []fields) {
	_ = json.Unmarshal(f[name], &children)
	return children
}

func (f fields) with(name string, value any) fields {
	changed := fields{}
	maps.Copy(changed, f)
	changed[name] = render(value)
	return changed
}

func (f fields) without(names ...string) fields {
	changed := maps.Clone(f)
	for _, name := range names {
		delete(changed, name)
	}
	return changed
}

func (s *Server) load(data []byte) error {
	var top fields
	if err := json.Unmarshal(data, &top); err != nil {
		return err
	}
	items := []fields{top}
	if page := top["value"]; page != nil {
		items = nil
		if err := json.Unmarshal(page, &items); err != nil {
			return err
		}
	}
	for _, item := range items {
		switch {
		case item.text("status") != "" && item.text("name") != "":
			s.put(&document{key: operationKey(item.text("name")), plain: render(item), inProgress: item.text("status") == "InProgress"})
		case strings.Count(item.text("id"), "/") >= 8:
			s.put(s.resource(item))
		default:
			return errors.New("a document is neither a resource with an id nor an operation")
		}
	}
	return nil
}

func (s *Server) resource(item fields) *document {
	id := item.text("id")
	if s.options.UpperCaseGroups {
		parts := strings.Split(id, "/")
		parts[4] = strings.ToUpper(parts[4])
		id = strings.Join(parts, "/")
		item = item.with("id", id)
	}
	properties := item.child("properties")
	if view := properties.child("instanceView"); view["statuses"] != nil {
		properties = properties.with("instanceView", asAzureServes(view))
		item = item.with("properties", properties)
	}
	doc := &document{
		key:      strings.ToLower(id),
		id:       id,
		name:     item.text("name"),
		expanded: render(item),
		view:     properties["instanceView"],
		flexible: properties.text("orchestrationMode") == "Flexible",
	}
	doc.status = render(object{"id": id, "name": doc.name, "properties": object{"instanceView": terse(properties.child("instanceView"))}})
	doc.plain, doc.listed = doc.expanded, doc.expanded
	if doc.view != nil || properties["replicationStatus"] != nil {
		doc.plain = render(item.with("properties", properties.without("instanceView", "replicationStatus")))
	}
	if doc.view != nil && s.options.TerseListViews {
		properties = properties.with("instanceView", terse(properties.child("instanceView")))
		doc.listed = render(item.with("properties", properties))
	}
	if set := properties.child("virtualMachineScaleSet").text("id"); set != "" {
		doc.lists = []string{membersOf(strings.ToLower(set))}
		if s.options.BareExpandedVMs {
			doc.listed = render(object{"id": id, "name": doc.name, "properties": object{"instanceView": properties["instanceView"]}})
		}
	}
	return doc
}

var transition = regexp.MustCompile(`(?i)^ProvisioningState/(creating|updating|deleting)`)

// asAzureServes takes out of a view what Azure does not give: the time of a
// status in transition, and the log URIs under managed boot diagnostics.
func asAzureServes(view fields) fields {
	statuses := view.children("statuses")
	for i, status := range statuses {
		if transition.MatchString(status.text("code")) {
			statuses[i] = status.without("time")
		}
	}
	if view["bootDiagnostics"] != nil {
		view = view.with("bootDiagnostics", object{})
	}
	return view.with("statuses", statuses)
}

// terse leaves out messages and extensions.
func terse(view fields) object {
	statuses := view.children("statuses")
	for i, status := range statuses {
		statuses[i] = status.without("message")
	}
	return object{"statuses": statuses}
}
