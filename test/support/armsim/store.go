package armsim

import (
	"path"
	"slices"
	"strings"
)

// document is one resource with every body that it is served as.
type document struct {
	// key is the lower-case path under which it is stored.
	key, id, name string
	// plain is without $expand, expanded is with it, and listed is with it in a list.
	plain, expanded, listed []byte
	// view is the instance view, and status the entry in a status list.
	view, status []byte
	// lists names the lists that hold it.
	lists                []string
	flexible, inProgress bool
}

type store struct {
	docs                  map[string]*document
	lists                 map[string][]*document
	subscriptions, groups map[string]bool
}

func newStore() store {
	return store{docs: map[string]*document{}, lists: map[string][]*document{}, subscriptions: map[string]bool{}, groups: map[string]bool{}}
}

func membersOf(scaleSetKey string) string { return scaleSetKey + "#members" }
func operationKey(id string) string       { return "/operations/" + strings.ToLower(id) }
func skusOf(region string) string         { return "/skus/" + regionKey(region) }
func regionKey(region string) string      { return strings.ToLower(strings.ReplaceAll(region, " ", "")) }

// put adds a document, or replaces the one with its key.
func (s *Server) put(doc *document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.remove(doc.key)
	s.store.docs[doc.key] = doc
	doc.lists = append(doc.lists, path.Dir(doc.key))
	parts := strings.Split(strings.Trim(doc.key, "/"), "/")
	if parts[0] == "subscriptions" {
		s.store.subscriptions[parts[1]] = true
	}
	if len(parts) >= 8 && parts[2] == "resourcegroups" {
		s.store.groups[strings.Join(parts[:4], "/")] = true
		if len(parts) == 8 {
			doc.lists = append(doc.lists, "/"+strings.Join(slices.Concat(parts[:2], parts[4:7]), "/"))
		}
	}
	for _, list := range doc.lists {
		s.store.lists[list] = append(s.store.lists[list], doc)
	}
}

func (s store) remove(key string) {
	doc := s.docs[key]
	if doc == nil {
		return
	}
	delete(s.docs, key)
	for _, list := range doc.lists {
		s.lists[list] = slices.DeleteFunc(s.lists[list], func(other *document) bool { return other == doc })
	}
}

// Delete removes a resource. A scale set takes its instances or members with it.
func (s *Server) Delete(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := strings.ToLower(id)
	for _, child := range slices.Concat(s.store.lists[key+"/virtualmachines"], s.store.lists[membersOf(key)]) {
		s.store.remove(child.key)
	}
	s.store.remove(key)
}

// AddSubscription makes a subscription exist. Loading a resource does so for its own.
func (s *Server) AddSubscription(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.subscriptions[strings.ToLower(id)] = true
}
