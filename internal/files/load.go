// Package files reads saved state.
package files

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"sigs.k8s.io/yaml"

	"github.com/capz-doctor/capz-doctor/internal/decode"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Options adjusts a load.
type Options struct {
	Stdin     io.Reader
	MaxSize   int64
	Fragments bool
}

// Load reads files and folders.
func Load(_ context.Context, paths []string, _ Options) (*state.State, error) {
	st := &state.State{Origin: state.OriginFiles, TimeSource: state.TimeFiles}
	b := decode.NewBuilder(st)
	for _, path := range paths {
		if err := walk(os.DirFS(filepath.Dir(path)), filepath.Base(path), st, b); err != nil {
			return nil, err
		}
	}
	return st, b.Conflict()
}

// LoadFS reads every file of fsys.
func LoadFS(_ context.Context, fsys fs.FS, _ Options) (*state.State, error) {
	st := &state.State{Origin: state.OriginFiles, TimeSource: state.TimeFiles}
	return st, walk(fsys, ".", st, decode.NewBuilder(st))
}

func walk(fsys fs.FS, root string, st *state.State, b *decode.Builder) error {
	return fs.WalkDir(fsys, root, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if info, err := d.Info(); err == nil && info.ModTime().After(st.ObservedAt) {
			st.ObservedAt = info.ModTime().UTC()
		}
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		for _, text := range regexp.MustCompile(`(?m)^---$`).Split(string(data), -1) {
			doc, err := yaml.YAMLToJSON([]byte(text))
			if err != nil {
				return err
			}
			var list struct{ Items, Value []json.RawMessage }
			if json.Unmarshal(doc, &list) != nil {
				_ = json.Unmarshal(doc, &list.Items)
			}
			for _, item := range append(append(list.Items, list.Value...), doc) {
				if _, err := b.Add(item, state.Source{File: name, Line: 1}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
