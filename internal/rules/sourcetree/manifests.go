package sourcetree

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// documents decodes a YAML stream. It reports false if the file is absent.
func documents[T any](t *tree, name string) ([]T, bool) {
	data, ok := t.read(name)
	if !ok {
		return nil, false
	}
	var list []T
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document T
		err := decoder.Decode(&document)
		var mismatch *yaml.TypeError
		switch {
		case errors.Is(err, io.EOF):
			return list, true
		case errors.As(err, &mismatch):
			t.fail(fmt.Errorf("%s: %s", name, mismatch.Errors[0]))
			return nil, false
		case err != nil:
			t.fail(fmt.Errorf("%s: %w", name, err))
			return nil, false
		}
		list = append(list, document)
	}
}
