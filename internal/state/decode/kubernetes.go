package decode

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func parseObject(doc []byte, src state.Source, head heading) (Document, error) {
	group := state.GroupOf(head.apiVersion)
	capz := group == state.GroupInfra && strings.HasPrefix(head.kind, "Azure") && !strings.HasSuffix(head.kind, "List")
	kind, known := state.KindOf(head.apiVersion, head.kind)
	if !known {
		if marker := templateIn(head.apiVersion); marker != "" && strings.HasPrefix(head.kind, "Azure") {
			return Document{}, unrendered(src, head.kind, "apiVersion", marker)
		}
		if meant := misspelled(group, head.kind); meant != "" {
			return Document{}, &Error{src, fmt.Sprintf("%s has no kind %.60q", group, head.kind), "write " + meant}
		}
		return Document{CAPZ: capz}, nil
	}
	if !wanted(doc, head.kind) {
		return Document{}, nil
	}
	value, err := unmarshal(doc, kind.New, kubernetesOptions)
	if err != nil {
		return Document{}, explain(err, doc, src, head.kind)
	}
	obj := value.Head()
	meta := &obj.Metadata
	if meta.Name == "" {
		return Document{}, &Error{src, head.kind + " has no metadata.name", "add the name, or " + saveAgain}
	}
	Sanitize(value)
	obj.Source = src

	key := head.kind + " " + cmp.Or(meta.Namespace, "default") + "/" + meta.Name
	parsed := Document{Value: value, CAPZ: capz, key: key, label: key, source: &obj.Source}
	if node, ok := value.(*state.Node); ok {
		// Only the reader knows which cluster a Node came from.
		node.Cluster = ""
		parsed.label = "Node " + meta.Name
		parsed.key = parsed.label + " " + nodeIdentity(node)
	}
	// What an API server returned is a fact, however much it looks like a template.
	if meta.ResourceVersion == "" && meta.UID == "" {
		if err := findTemplate(parsed.Value, doc, src, head.kind); err != nil {
			return Document{}, err
		}
	}
	return parsed, nil
}

// misspelled finds the Cluster API kind that differs only in case or punctuation. Ignoring it would hide an object.
func misspelled(group, kind string) string {
	if !strings.HasSuffix(group, state.GroupCore) {
		return ""
	}
	kind = strings.TrimFunc(kind, func(r rune) bool { return !unicode.IsLetter(r) })
	for _, known := range state.Kinds {
		if known.Group == group && strings.EqualFold(known.Name, kind) {
			return known.Name
		}
	}
	return ""
}

// nodeIdentity tells apart Nodes of different workload clusters, whose names may be the same.
func nodeIdentity(node *state.Node) string {
	if node.Spec.ProviderID != "" {
		return state.Key(node.Spec.ProviderID)
	}
	return node.Metadata.UID
}
