package state

import (
	"reflect"
	"testing"
)

func TestEveryKindHasAListAndEveryListAKind(t *testing.T) {
	var k Kubernetes
	for _, kind := range Kinds {
		document := kind.New()
		if _, ok := listIndex[reflect.TypeOf(document)]; !ok {
			t.Fatalf("Kubernetes has no list of %T, for %s", document, kind.Name)
		}
		k.Add(document)
	}
	for field, list := range reflect.ValueOf(k).Fields() {
		if list.Len() == 0 {
			t.Errorf("no row of Kinds fills Kubernetes.%s", field.Name)
		}
	}
	if len(kindsByName) != len(Kinds) {
		t.Error("two rows share a name, which reads and references go by")
	}
}

func TestResourceNames(t *testing.T) {
	for name, want := range map[string]string{
		KindNode:     "nodes",
		KindIdentity: "azureclusteridentities.infrastructure.cluster.x-k8s.io",
		KindMachine:  "machines.cluster.x-k8s.io",
	} {
		if got := KindNamed(name).Resource(); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
