package testcluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const parallelWrites = 16

// collection is where Load has put something.
type collection struct {
	kind      schema.GroupVersionKind
	namespace string
}

// LoadFiles loads YAML or JSON files, as Load does.
func (c *Cluster) LoadFiles(paths ...string) error {
	var documents [][]byte
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		documents = append(documents, content)
	}
	return c.Load(documents...)
}

// Load creates objects with their status, and the namespaces that they need.
// Each document is JSON or YAML: an object, a stream of them, or a List.
//
// The server gives each object a new UID and creation time. One that has a
// deletion timestamp and a finalizer is left deleting, as of now.
func (c *Cluster) Load(documents ...[]byte) error {
	writes, ctx := errgroup.WithContext(context.Background())
	writes.SetLimit(parallelWrites)
	for _, document := range documents {
		err := eachObject(document, func(object *unstructured.Unstructured) error {
			if object.GetKind() == "Namespace" {
				return c.ensureNamespace(ctx, object.GetName())
			}
			if err := c.prepare(ctx, object); err != nil {
				return err
			}
			writes.Go(func() error {
				if err := c.create(ctx, object); err != nil {
					return fmt.Errorf("loading %s %s: %w", object.GetKind(), client.ObjectKeyFromObject(object), err)
				}
				return nil
			})
			return ctx.Err()
		})
		if err != nil {
			return cmp.Or(writes.Wait(), err)
		}
	}
	return writes.Wait()
}

func eachObject(document []byte, visit func(*unstructured.Unstructured) error) error {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(document), 4096)
	for {
		var object *unstructured.Unstructured
		err := decoder.Decode(&object)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil || object == nil:
		case object.IsList():
			err = object.EachListItem(func(item runtime.Object) error { return visit(item.(*unstructured.Unstructured)) })
		default:
			err = visit(object)
		}
		if err != nil {
			return err
		}
	}
}

// prepare gives the object a namespace that exists, and notes it for Clear.
func (c *Cluster) prepare(ctx context.Context, object *unstructured.Unstructured) error {
	if err := c.prepareNamespace(ctx, object); err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	where := collection{object.GroupVersionKind(), object.GetNamespace()}
	if c.loaded[where] == nil {
		c.loaded[where] = map[string]bool{}
	}
	c.loaded[where][object.GetName()] = true
	return nil
}

func (c *Cluster) prepareNamespace(ctx context.Context, object *unstructured.Unstructured) error {
	if namespaced, err := c.admin.IsObjectNamespaced(object); err != nil || !namespaced {
		return err
	}
	object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	return c.ensureNamespace(ctx, object.GetNamespace())
}

func (c *Cluster) ensureNamespace(ctx context.Context, name string) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.namespaces[name] {
		return nil
	}
	c.namespaces[name] = true
	return client.IgnoreAlreadyExists(c.admin.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

func (c *Cluster) create(ctx context.Context, object *unstructured.Unstructured) error {
	status, _ := object.Object["status"].(map[string]any)
	deleting := object.GetDeletionTimestamp() != nil
	object.SetResourceVersion("")
	object.SetUID("")
	object.SetManagedFields(nil)
	if err := c.admin.Create(ctx, object); err != nil {
		return err
	}
	if len(status) > 0 {
		object.Object["status"] = status
		if err := c.admin.Status().Update(ctx, object); err != nil {
			return err
		}
	}
	if deleting {
		return c.admin.Delete(ctx, object)
	}
	return nil
}

// Clear removes every object that Load or Restore made, finalizers or not. Namespaces
// stay, since no controller runs to finish deleting them.
func (c *Cluster) Clear() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err := c.transact(context.Background(), c.restored); err != nil {
		return err
	}
	clear(c.restored)
	writes, ctx := errgroup.WithContext(context.Background())
	writes.SetLimit(parallelWrites)
	for where, names := range c.loaded {
		for name := range names {
			writes.Go(func() error { return client.IgnoreNotFound(c.remove(ctx, where, name)) })
		}
	}
	clear(c.loaded)
	return writes.Wait()
}

func (c *Cluster) remove(ctx context.Context, where collection, name string) error {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(where.kind)
	object.SetNamespace(where.namespace)
	object.SetName(name)
	if err := c.admin.Delete(ctx, object); err != nil {
		return err
	}
	return c.admin.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
}
