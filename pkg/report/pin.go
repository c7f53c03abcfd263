package report

import (
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Pin keeps a pool on today's image. Its JSON form is a merge patch for the AzureMachinePool.
type Pin struct {
	Image ImageSpec
	// Clears holds the fields of the present image that the patch sets to null,
	// such as "sharedGallery" or "marketplace.thirdPartyImage".
	Clears []string
}

// patchFields is the encoding edge: a merge patch needs explicit nulls, which structs cannot say.
type patchFields = map[string]any

type pinPatch struct {
	Spec struct {
		Template struct {
			Image json.RawMessage `json:"image"`
		} `json:"template"`
	} `json:"spec"`
}

// MarshalJSON writes the merge patch.
func (p Pin) MarshalJSON() ([]byte, error) {
	plain, err := json.Marshal(p.Image)
	if err != nil {
		return nil, err
	}
	var image patchFields
	if err := json.Unmarshal(plain, &image); err != nil {
		return nil, err
	}
	for _, path := range p.Clears {
		form, field, nested := strings.Cut(path, ".")
		if !nested {
			image[form] = nil
		} else if fields, ok := image[form].(patchFields); ok {
			fields[field] = nil
		}
	}
	var patch pinPatch
	if patch.Spec.Template.Image, err = json.Marshal(image); err != nil {
		return nil, err
	}
	return json.Marshal(patch)
}

// UnmarshalJSON reads the merge patch.
func (p *Pin) UnmarshalJSON(data []byte) error {
	var patch pinPatch
	if err := json.Unmarshal(data, &patch); err != nil {
		return err
	}
	*p = Pin{}
	if err := json.Unmarshal(patch.Spec.Template.Image, &p.Image); err != nil {
		return err
	}
	var image patchFields
	if err := json.Unmarshal(patch.Spec.Template.Image, &image); err != nil {
		return err
	}
	p.Clears = nullFields("", image)
	return nil
}

func nullFields(prefix string, fields patchFields) []string {
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch value := fields[name].(type) {
		case nil:
			paths = append(paths, prefix+name)
		case patchFields:
			paths = append(paths, nullFields(prefix+name+".", value)...)
		}
	}
	return paths
}

// PinFileName names a pool's pin file. No valid name has an underscore, so two pools never share one.
func PinFileName(namespace, pool string) string {
	return url.PathEscape(namespace) + "_" + url.PathEscape(pool) + ".yaml"
}

// KustomizeAdvice goes with KustomizeStanza.
const KustomizeAdvice = "With kustomize, put the folder beside the outermost kustomization.yaml that builds the pool, and add these lines to it. " +
	"Do not use patches, which runs before namespace and namePrefix. Check with: kustomize build | capz-doctor plan-upgrade --to RELEASE --with -"

// KustomizeStanza returns the lines that apply pin files in a kustomization. A transformer
// runs after the renaming, so it sees the pool's live name. Having no target, it fails if it finds no pool.
func KustomizeStanza(folder string, files []string) []string {
	lines := []string{"transformers:"}
	for _, file := range files {
		lines = append(lines, "- |-", "  apiVersion: builtin", "  kind: PatchTransformer",
			"  metadata: {name: "+strconv.Quote("pin-"+strings.TrimSuffix(file, ".yaml"))+"}", "  path: "+strconv.Quote(path.Join(folder, file)))
	}
	return lines
}
