package state

import (
	"encoding/base64"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"
)

const (
	setID        = "/subscriptions/s/resourceGroups/RG/providers/Microsoft.Compute/virtualMachineScaleSets/pool"
	vmID         = "/subscriptions/s/resourceGroups/RG/providers/Microsoft.Compute/virtualMachines/vm"
	operationURL = "https://arm.example/subscriptions/s/providers/Microsoft.Compute/locations/westus2/operations/op-1"
	signedURL    = operationURL + "?t=639337975789515954&s=SIGNATURE"
)

func token(text string) string { return base64.URLEncoding.EncodeToString([]byte(text)) }

var tokens = map[string]string{
	"azcore":          token(`{"type":"X","token":{"asyncURL":"` + signedURL + `"}}`),
	"azcore location": token(`{"token":{"pollURL":"` + signedURL + `"}}`),
	"AutoRest":        token(`{"pollingURI":"` + signedURL + `"}`),
	"standard base64": base64.RawStdEncoding.EncodeToString([]byte(`{"type":"???>>>","token":{"asyncURL":"` + signedURL + `"}}`)),
}

func TestPollNamesAndDatesTheOperation(t *testing.T) {
	issued := time.Date(2026, 12, 25, 12, 12, 58, 0, time.UTC)
	for name, data := range tokens {
		if got, err := (Future{Data: data}).Poll(); err != nil || got != (Poll{signedURL, "op-1", issued}) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if got, err := (Future{Data: data}).Redacted().Poll(); err != nil || got != (Poll{operationURL, "op-1", issued}) {
			t.Errorf("%s, redacted: got %+v, %v", name, got, err)
		}
	}
}

func TestUnreadableTokenIsDropped(t *testing.T) {
	for _, data := range []string{"", "SECRET!", token("SECRET"), token(`{"token":{"asyncURL":"SECRET"}}`)} {
		future := Future{Type: "PUT", Data: data}
		if _, err := future.Poll(); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("Poll(%q) gave the error %v", data, err)
		}
		if got := future.Redacted(); got != (Future{Type: "PUT"}) {
			t.Errorf("Redacted(%q) = %+v", data, got)
		}
	}
}

func FuzzPoll(f *testing.F) {
	f.Add(`{"token":{"asyncURL":"` + signedURL + `"}}`)
	f.Add(`{"pollingURI":"https://user:secret@host/operations/a%2Fb?t=1#fragment"}`)
	f.Add(`{"token":{"token":null},"issuedAt":"2026-01-01T00:00:00Z"}`)
	f.Add(tokens["azcore"])
	f.Fuzz(func(t *testing.T, text string) {
		for _, future := range []Future{{Data: text}, {Data: token(text)}} {
			before, err := future.Poll()
			redacted := future.Redacted()
			if err != nil {
				if redacted.Data != "" {
					t.Fatal("an unreadable token was kept")
				}
				continue
			}
			after, err := redacted.Poll()
			if err != nil || after.ID != before.ID || !after.IssuedAt.Equal(before.IssuedAt) {
				t.Fatalf("redaction turned %+v into %+v, %v", before, after, err)
			}
			if bare, err := url.Parse(after.URL); err != nil || bare.RawQuery != "" || bare.User != nil || bare.Fragment != "" {
				t.Fatalf("%q is not bare: %v", after.URL, err)
			}
		}
	})
}

var resourceIDs = map[string]ResourceID{
	setID:              {"s", "RG", "pool", ""},
	"azure://" + setID: {"s", "RG", "pool", ""},
	"AZURE:///" + setID + "/VIRTUALMACHINES/3/": {"s", "RG", "pool", "3"},
	vmID:                         {"s", "RG", "", "vm"},
	"":                           {},
	vmID + "/extensions/x":       {},
	setID + "/virtualMachines//": {},
	strings.Replace(setID, "Compute", "Network", 1): {},
	strings.Replace(setID, "RG", "", 1):             {},
}

func TestParseResourceID(t *testing.T) {
	for id, want := range resourceIDs {
		if got, ok := ParseResourceID(id); got != want || ok != (want != ResourceID{}) {
			t.Errorf("ParseResourceID(%q) = %+v, %v", id, got, ok)
		}
	}
}

func FuzzResourceID(f *testing.F) {
	for id := range resourceIDs {
		f.Add(id)
	}
	f.Add(strings.Replace(setID, "subscriptions", "ſubscriptions", 1))
	f.Fuzz(func(t *testing.T, id string) {
		key := Key(id)
		if Key(key) != key {
			t.Fatalf("Key(%q) = %q, which folds again", id, key)
		}
		parsed, ok := ParseResourceID(id)
		if !ok {
			return
		}
		if again, _ := ParseResourceID(parsed.String()); again != parsed || Key(parsed.String()) != key {
			t.Fatalf("%q became %q", id, parsed)
		}
	})
}

func TestScaleSetID(t *testing.T) {
	member := &VM{ID: vmID, Properties: VMProperties{ScaleSet: ResourceRef{ID: setID}}}
	for vm, want := range map[*VM]string{{ID: setID + "/virtualMachines/3"}: setID, member: setID, {ID: vmID}: ""} {
		if got := vm.ScaleSetID(); got != want {
			t.Errorf("%s: got %q", vm.ID, got)
		}
	}
}

// A list that is added to Kubernetes or Azure and not to Sorted fails here.
func TestSortedOrdersEveryList(t *testing.T) {
	var st State
	lists := func(s *State, visit func(name string, list reflect.Value)) {
		for _, part := range []any{&s.Kubernetes, &s.Azure} {
			for field, list := range reflect.ValueOf(part).Elem().Fields() {
				visit(field.Name, list)
			}
		}
	}
	sortKey := func(document reflect.Value) reflect.Value {
		if object, ok := document.Interface().(interface{ Head() *Object }); ok {
			return reflect.ValueOf(&object.Head().Metadata.Name).Elem()
		}
		return document.Elem().Field(0)
	}
	lists(&st, func(_ string, list reflect.Value) {
		for _, name := range []string{"b", "a"} {
			document := reflect.New(list.Type().Elem().Elem())
			sortKey(document).SetString(name)
			list.Set(reflect.Append(list, document))
		}
	})
	for s, first := range map[*State]string{st.Sorted(): "a", &st: "b"} {
		lists(s, func(name string, list reflect.Value) {
			if got := sortKey(list.Index(0)).String(); got != first {
				t.Errorf("%s starts with %q, want %q", name, got, first)
			}
		})
	}
}
