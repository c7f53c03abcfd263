package fleetgen

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

// WriteJSON saves the fleet in dir: management.json as kubectl prints it, and the files of WriteAzure.
func (f Fleet) WriteJSON(dir string) error {
	return errors.Join(create(filepath.Join(dir, "management.json"), f.EncodeJSONList), f.WriteAzure(dir))
}

// WriteYAML saves the fleet in dir: management.yaml as kubectl prints it, and the files of WriteAzure.
func (f Fleet) WriteYAML(dir string) error {
	return errors.Join(create(filepath.Join(dir, "management.yaml"), f.EncodeYAMLList), f.WriteAzure(dir))
}

// WriteAzure saves vmss.json, vms.json and one instances-POOL.json for each pool, as indented ARM pages.
func (f Fleet) WriteAzure(dir string) error {
	var scaleSets, vms [][]byte
	for _, pool := range f.AllPools() {
		scaleSets, vms = append(scaleSets, pool.ScaleSet()), append(vms, pool.ClusterVMs()...)
		if err := writePage(filepath.Join(dir, "instances-"+pool.Name+".json"), pool.VMs()); err != nil {
			return err
		}
	}
	if f.Mixed() {
		if err := writePage(filepath.Join(dir, "vms.json"), vms); err != nil {
			return err
		}
	}
	return writePage(filepath.Join(dir, "vmss.json"), scaleSets)
}

func writePage(path string, items [][]byte) error {
	var page bytes.Buffer
	if err := json.Indent(&page, []byte(`{"value":[`+string(bytes.Join(items, []byte(",")))+"]}\n"), "", "  "); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o600)
}

func create(path string, encode func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(encode(file), file.Close())
}

// EncodeJSONList writes the Kubernetes objects as `kubectl get -o json` does.
func (f Fleet) EncodeJSONList(w io.Writer) error {
	out := bufio.NewWriter(w)
	separator := "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        "
	var item bytes.Buffer
	for object := range f.Objects() {
		item.Reset()
		if err := json.Indent(&item, object, "        ", "    "); err != nil {
			return err
		}
		_, _ = out.WriteString(separator + item.String()) // Flush reports a failed write.
		separator = ",\n        "
	}
	_, _ = out.WriteString("\n    ],\n    \"kind\": \"List\",\n    \"metadata\": {\n        \"resourceVersion\": \"\"\n    }\n}\n")
	return out.Flush()
}

// EncodeYAMLList writes the Kubernetes objects as `kubectl get -o yaml` does.
func (f Fleet) EncodeYAMLList(w io.Writer) error {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString("apiVersion: v1\nitems:\n") // Flush reports a failed write.
	for object := range f.Objects() {
		item, err := yaml.JSONToYAML([]byte("[" + string(object) + "]"))
		if err != nil {
			return err
		}
		_, _ = out.Write(item)
	}
	_, _ = out.WriteString("kind: List\nmetadata:\n  resourceVersion: \"\"\n")
	return out.Flush()
}
