package testcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// writesPerTransaction is below etcd's limit of 128.
const writesPerTransaction = 100

type keyValue struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
}

type write struct {
	Put    *keyValue `json:"requestPut,omitempty"`
	Delete *keyValue `json:"requestDeleteRange,omitempty"`
}

// Restore is Load as if from a backup: it writes Cluster API's and CAPZ's objects straight
// into etcd. They keep their UIDs and times, are not validated, and load far faster.
func (c *Cluster) Restore(documents ...[]byte) error {
	ctx := context.Background()
	writes := map[schema.GroupVersionKind][]write{}
	var others [][]byte
	for _, document := range documents {
		err := eachObject(document, func(object *unstructured.Unstructured) error {
			if !strings.HasSuffix(object.GroupVersionKind().Group, "cluster.x-k8s.io") {
				text, err := object.MarshalJSON()
				others = append(others, text)
				return err
			}
			stored, err := c.asStored(ctx, object)
			if err == nil {
				kind := object.GroupVersionKind()
				writes[kind] = append(writes[kind], write{Put: stored})
				c.restored[kind] = append(c.restored[kind], write{Delete: &keyValue{Key: stored.Key}})
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := c.transact(ctx, writes); err != nil {
		return err
	}
	return c.Load(others...)
}

func (c *Cluster) asStored(ctx context.Context, object *unstructured.Unstructured) (*keyValue, error) {
	kind := object.GroupVersionKind()
	mapping, err := c.admin.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	if err := c.prepareNamespace(ctx, object); err != nil {
		return nil, err
	}
	object.SetResourceVersion("")
	object.SetGeneration(max(object.GetGeneration(), 1))
	if object.GetUID() == "" {
		object.SetUID(uuid.NewUUID())
	}
	if object.GetCreationTimestamp().Time.IsZero() {
		object.SetCreationTimestamp(metav1.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))
	}
	value, err := object.MarshalJSON()
	return &keyValue{[]byte(path.Join("/registry", kind.Group, mapping.Resource.Resource, object.GetNamespace(), object.GetName())), value}, err
}

// transact returns once the API server's watch cache has seen the writes.
func (c *Cluster) transact(ctx context.Context, writes map[schema.GroupVersionKind][]write) error {
	for kind, all := range writes {
		for batch := range slices.Chunk(all, writesPerTransaction) {
			answer, err := c.callEtcd(ctx, "txn", map[string][]write{"success": batch})
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(answer.Responses, func(r response) bool { return r.Put != nil || r.Delete.Deleted != "" }) {
				continue
			}
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(kind)
			options := &metav1.ListOptions{ResourceVersion: answer.Header.Revision, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}
			if err := c.admin.List(ctx, list, &client.ListOptions{Limit: 1, Raw: options}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Compact makes etcd drop its history, as the API server has it do every five minutes.
func (c *Cluster) Compact(ctx context.Context) error {
	// A write to another kind moves etcd past the last change of those under test.
	marker := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "compact-"}}
	if err := c.admin.Create(ctx, marker); err != nil {
		return err
	}
	// The server watches this key, and drops its own history some seconds later.
	if _, err := c.callEtcd(ctx, "put", keyValue{[]byte("compact_rev_key"), []byte(marker.ResourceVersion)}); err != nil {
		return err
	}
	_, err := c.callEtcd(ctx, "compaction", map[string]string{"revision": marker.ResourceVersion})
	return err
}

type etcdAnswer struct {
	Header    struct{ Revision string }
	Responses []response
}

type response struct {
	Put    *struct{}                `json:"response_put"`
	Delete struct{ Deleted string } `json:"response_delete_range"`
}

func (c *Cluster) callEtcd(ctx context.Context, method string, argument any) (answer etcdAnswer, err error) {
	body, err := json.Marshal(argument)
	if err != nil {
		return answer, err
	}
	address := c.environment.ControlPlane.Etcd.URL.JoinPath("v3/kv", method)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("etcd answered %s with %s", method, reply.Status)
	}
	err = json.NewDecoder(reply.Body).Decode(&answer)
	return answer, err
}
