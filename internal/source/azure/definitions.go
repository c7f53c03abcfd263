package azure

import (
	"context"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// definition is what a gallery image says of all its versions.
type definition struct {
	generation, architecture string
	// refused is set if Azure will not serve the definition. Asking again would not help.
	refused *failure
}

// addDefinition fills in a gallery image's generation and architecture. Other images carry their own.
func (r *run) addDefinition(ctx context.Context, c *client, want state.ImageWant, fact *state.ImageFact) {
	id := want.Image.String()
	if matchID(regionalGalleryID, id) == nil && matchID(privateGalleryID, id) == nil {
		return
	}
	found, err := remembered(r.reader, "definition"+want.Key(), func() (definition, error) {
		found, err := c.getDefinition(ctx, state.Region(want.Location), id)
		if err != nil && asFailure(err).isRefusal() {
			refused := *asFailure(err)
			refused.skipped = true
			return definition{refused: &refused}, nil
		}
		return found, err
	}, func(definition) bool { return true })
	if found.refused != nil {
		err = found.refused
	}
	fact.Generation, fact.Architecture = found.generation, found.architecture
	r.record(state.ReadDefinition, want.Key(), err)
}

func (c *client) getDefinition(ctx context.Context, region, id string) (definition, error) {
	parts := matchID(regionalGalleryID, id)
	switch {
	case parts == nil:
		parts = matchID(privateGalleryID, id)
		owner, err := c.reader.clientWith(c.signIn, parts[0])
		if err != nil {
			return definition{}, err
		}
		ctx = call{action: actionGalleryImage, shape: resourceShape, optional: true}.in(ctx)
		resp, err := owner.compute.NewGalleryImagesClient().Get(ctx, parts[1], parts[2], parts[3], nil)
		properties := value(resp.Properties)
		return definition{generation: string(value(properties.HyperVGeneration)), architecture: string(value(properties.Architecture))}, err
	case strings.EqualFold(parts[0], "Community"):
		ctx = call{action: actionCommunityImage, shape: namedShape, region: region, optional: true}.in(ctx)
		resp, err := c.compute.NewCommunityGalleryImagesClient().Get(ctx, region, parts[1], parts[2], nil)
		properties := value(resp.Properties)
		return definition{generation: string(value(properties.HyperVGeneration)), architecture: string(value(properties.Architecture))}, err
	default:
		ctx = call{action: actionSharedImage, shape: namedShape, region: region, optional: true}.in(ctx)
		resp, err := c.compute.NewSharedGalleryImagesClient().Get(ctx, region, parts[1], parts[2], nil)
		properties := value(resp.Properties)
		return definition{generation: string(value(properties.HyperVGeneration)), architecture: string(value(properties.Architecture))}, err
	}
}
