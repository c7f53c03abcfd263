package fleet

import (
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
)

// LiveModel is the model of the scale set in Azure, if that was read.
func (p *Pool) LiveModel() (capz.Model, bool) {
	deployed, ok := p.ModelImage()
	if !ok {
		return capz.Model{}, false
	}
	return capz.Model{Image: deployed, Size: p.ScaleSet.SKU.Name, Zones: p.ScaleSet.Zones, Tags: p.ScaleSet.Tags}, true
}

// WantedModel is the model that CAPZ builds from the spec and an image.
func (p *Pool) WantedModel(deployed image.Deployed) capz.Model {
	return capz.Model{
		Image: deployed, Size: p.amp.Spec.Template.VMSize, Zones: p.mp.Spec.FailureDomains,
		Tags: capz.Tags(p.Cluster.Name, p.ID.ScaleSet, p.amp.Spec.AdditionalTags),
	}
}

// JudgedStale reports whether CAPZ has looked at the instance and found it not
// on the latest model. The flag is also absent before the first look.
func (i *Instance) JudgedStale() bool {
	return i.AMPM != nil && i.AMPM.Status.ProvisioningState != "" && !i.AMPM.Status.LatestModelApplied
}
