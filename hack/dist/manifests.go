package main

import (
	"bytes"
	"embed"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

// writeManifests writes one file for each template. They describe the archives.
func (r *release) writeManifests() error {
	all, err := template.ParseFS(templates, "templates/*.tmpl")
	if err != nil {
		return err
	}
	for _, t := range all.Templates() {
		var out bytes.Buffer
		if err := t.Execute(&out, r); err != nil {
			return err
		}
		if err := r.write(strings.TrimSuffix(t.Name(), ".tmpl"), out.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
