package decode

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

var providerNames = []string{"azure", "infrastructure-azure", "cluster-api"}

// loose is a string that reads any other JSON value as empty.
type loose string

func (l *loose) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return dec.SkipValue()
	}
	token, err := dec.ReadToken()
	if err == nil {
		*l = loose(token.String())
	}
	return err
}

// identity is as much of an object as says whose it is.
type identity struct {
	Metadata struct {
		Name   loose            `json:"name"`
		Labels map[string]loose `json:"labels"`
	} `json:"metadata"`
	ProviderName loose `json:"providerName"`
	Spec         struct {
		Template struct {
			Spec struct {
				Containers []struct {
					Image loose `json:"image"`
				} `json:"containers"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

// wanted picks ours from the kinds that every project uses. It comes before
// the full decoding, so that a fault in someone else's object stops nothing.
func wanted(doc []byte, kind string) bool {
	switch kind {
	case state.KindDeployment, state.KindCRD, state.KindProvider, state.KindInfrastructureProvider, state.KindCoreProvider:
	default:
		return true
	}
	var id identity
	// After an error, id holds what came before it. If that is ours, the full decoding reports the error.
	_ = json.Unmarshal(doc, &id, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	name := string(id.Metadata.Name)
	switch kind {
	case state.KindDeployment:
		return id.isController()
	case state.KindCRD:
		_, group, _ := strings.Cut(name, ".")
		return group == state.GroupASO
	case state.KindProvider:
		if id.ProviderName != "" {
			name = string(id.ProviderName)
		}
	}
	return slices.Contains(providerNames, name)
}

func (id *identity) isController() bool {
	var images []string
	for _, container := range id.Spec.Template.Spec.Containers {
		images = append(images, string(container.Image))
	}
	return capz.Identify(string(id.Metadata.Name), string(id.Metadata.Labels[state.LabelProvider]), images) != capz.NoController
}
