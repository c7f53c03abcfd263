package sourcetree

import "github.com/capz-doctor/capz-doctor/internal/rules/release"

// The folders that CAPZ keeps the watched code in.
const (
	azureDir       = "azure"
	convertersDir  = "azure/converters"
	scopeDir       = "azure/scope"
	strategyDir    = "azure/scope/strategies/machinepool_deployments"
	asyncDir       = "azure/services/async"
	scaleSetsDir   = "azure/services/scalesets"
	imagesDir      = "azure/services/virtualmachineimages"
	controllersDir = "exp/controllers"
	poolAPIDir     = "exp/api/v1beta1"
	featureDir     = "feature"
)

// The behaviours that only inspect uses, by their JSON keys.
const (
	topicDeleteAnnotation release.Topic = "deleteAnnotation"
	topicTokenRefresh     release.Topic = "tokenRefresh"
	topicPoolMachines     release.Topic = "poolMachines"
	topicTracks           release.Topic = "tracksDuringOperation"
	topicForgets          release.Topic = "forgetsFailedOperation"
	topicMarksFailed      release.Topic = "marksFailedInstances"
	topicReady            release.Topic = "readyWhileUpdating"
	topicReadyFailed      release.Topic = "readyWhenFailed"
)

// watch is a function that topics depend on. So do the helpers that it calls,
// other than those that are watched themselves. Helpers are found by syntax:
// functions, and methods of a receiver or parameter. Any other method needs its own watch.
type watch struct {
	dir, name string
	// formerly is the function's name in older releases.
	formerly string
	topics   []release.Topic
	focus    focus
	// hasImageData: its image names and tables are extracted, and are not logic.
	hasImageData bool
	// alone: its helpers have no bearing on the topics.
	alone bool
}

func topics(list ...release.Topic) []release.Topic { return list }

var watches = []watch{
	{dir: imagesDir, name: "Service.GetDefaultLinuxImage", formerly: "Service.GetDefaultUbuntuImage", topics: topics(release.TopicLinuxImage), hasImageData: true},
	{dir: imagesDir, name: "Service.GetDefaultWindowsImage", topics: topics(release.TopicWindowsImage), hasImageData: true},

	{dir: scopeDir, name: "MachinePoolScope.GetVMImage", topics: topics(release.TopicImageChoice)},
	{dir: scopeDir, name: "MachineScope.GetVMImage", topics: topics(release.TopicImageChoice)},
	{dir: scopeDir, name: "MachinePoolScope.InitMachinePoolCache", topics: topics(release.TopicImageChoice),
		focus: focus{name: "image", fields: []string{"VMImage"}, through: []string{"cache"}}},

	{dir: convertersDir, name: "ImageToSDK", topics: topics(release.TopicImageConversion)},
	{dir: convertersDir, name: "SDKImageToImage", topics: topics(release.TopicImageConversion)},
	{dir: convertersDir, name: "SDKToVMSSVM", topics: topics(release.TopicImageConversion),
		focus: focus{name: "image", fields: []string{"Image"}}},
	{dir: convertersDir, name: "SDKVMToVMSSVM", topics: topics(release.TopicImageConversion),
		focus: focus{name: "image", fields: []string{"Image"}}},
	{dir: scaleSetsDir, name: "ScaleSetSpec.generateImagePlan", topics: topics(release.TopicImageConversion)},
	{dir: scaleSetsDir, name: "ScaleSetSpec.generateStorageProfile", topics: topics(release.TopicImageConversion),
		focus: focus{name: "image", fields: []string{"ImageReference", "VMImage"}}},

	{dir: azureDir, name: "VMSS.HasModelChanges", topics: topics(release.TopicModelComparison)},
	{dir: convertersDir, name: "SDKToVMSS", topics: topics(release.TopicModelComparison, release.TopicImageConversion, release.TopicSurge)},
	{dir: scaleSetsDir, name: "hasModelModifyingDifferences", topics: topics(release.TopicModelComparison)},
	{dir: scaleSetsDir, name: "ScaleSetSpec.existingParameters", topics: topics(release.TopicModelComparison),
		focus: focus{name: "model", uses: []string{"hasModelModifyingDifferences"}}},
	{dir: scaleSetsDir, name: "ScaleSetSpec.Parameters", topics: topics(release.TopicModelComparison, release.TopicSurge),
		focus: focus{
			name:    "model",
			fields:  []string{"SKU", "Zones", "Plan", "StorageProfile", "Size", "Capacity", "FailureDomains", "VMImage", "MaxSurge", "UpgradePolicy", "Overprovision"},
			through: []string{"Properties", "VirtualMachineProfile"},
		}},
	{dir: scopeDir, name: "MachinePoolScope.ScaleSetSpec", topics: topics(release.TopicModelComparison),
		focus: focus{name: "model", fields: []string{"Size", "FailureDomains", "VMImage"}}},

	{dir: scaleSetsDir, name: "ScaleSetSpec.existingParameters", topics: topics(release.TopicSurge, topicTokenRefresh)},
	{dir: scaleSetsDir, name: "Service.Reconcile", topics: topics(release.TopicSurge, topicTracks)},
	{dir: azureDir, name: "VMSS.HasEnoughLatestModelOrNotMixedModel", topics: topics(release.TopicSurge)},
	{dir: scopeDir, name: "MachinePoolScope.ScaleSetSpec", topics: topics(release.TopicSurge),
		focus: focus{name: "surge", fields: []string{"Capacity", "MaxSurge", "HasReplicasExternallyManaged", "OrchestrationMode", "VMSSInstances"}}},
	{dir: scopeDir, name: "MachinePoolScope.InitMachinePoolCache", topics: topics(release.TopicSurge),
		focus: focus{name: "surge", fields: []string{"MaxSurge"}, through: []string{"cache"}}},
	{dir: scopeDir, name: "MachinePoolScope.MaxSurge", topics: topics(release.TopicSurge)},
	{dir: scopeDir, name: "MachinePoolScope.ReconcileReplicas", topics: topics(release.TopicSurge)},
	{dir: scopeDir, name: "MachinePoolScope.HasReplicasExternallyManaged", topics: topics(release.TopicSurge, release.TopicDeletion)},
	{dir: scopeDir, name: "MachinePoolScope.DesiredReplicas", topics: topics(release.TopicSurge, release.TopicDeletion)},
	{dir: scopeDir, name: "MachinePoolScope.getDeploymentStrategy", topics: topics(release.TopicSurge, release.TopicSelection)},
	{dir: strategyDir, name: "rollingUpdateStrategy.Surge", topics: topics(release.TopicSurge)},

	{dir: scopeDir, name: "MachinePoolMachineScope.hasLatestModelApplied", topics: topics(release.TopicStaleness)},
	{dir: scopeDir, name: "MachinePoolMachineScope.UpdateInstanceStatus", topics: topics(release.TopicStaleness)},

	{dir: strategyDir, name: "rollingUpdateStrategy.SelectMachinesToDelete", topics: topics(release.TopicSelection, topicDeleteAnnotation)},

	{dir: scopeDir, name: "MachinePoolScope.applyAzureMachinePoolMachines", topics: topics(release.TopicDeletion, release.TopicStaleness, topicPoolMachines)},
	{dir: scopeDir, name: "MachinePoolScope.Close", topics: topics(release.TopicDeletion, topicTracks),
		focus: focus{name: "deletion", uses: []string{"applyAzureMachinePoolMachines"}}},
	{dir: scopeDir, name: "MachinePoolScope.NeedsRequeue", topics: topics(release.TopicDeletion)},
	{dir: azureDir, name: "VMSS.InstancesByProviderID", topics: topics(release.TopicDeletion)},
	{dir: azureDir, name: "VMSSVM.ProviderID", topics: topics(release.TopicDeletion)},

	{dir: scopeDir, name: "MachinePoolScope.ScaleSetSpec", topics: topics(topicTokenRefresh),
		focus: focus{name: "token", fields: []string{"ShouldPatchCustomData", "BootstrapData"}}},
	{dir: asyncDir, name: "Service.CreateOrUpdateResource", topics: topics(topicForgets), alone: true},
	{dir: controllersDir, name: "AzureMachinePoolMachineController.reconcileNormal", topics: topics(topicMarksFailed), alone: true,
		focus: focus{name: "failure", uses: []string{"SetFailureReason", "SetFailureMessage"}}},
	{dir: scopeDir, name: "MachinePoolScope.setProvisioningStateAndConditions", topics: topics(topicReady, topicReadyFailed),
		focus: focus{name: "ready", uses: []string{"SetReady", "SetNotReady", "Ready"}}},
}

// unwatched holds the helpers of watched functions that no topic depends on.
var unwatched = []symbol{
	inTree(imagesDir, "New"),
	inTree(imagesDir, "GetCache"),
	inTree(azureDir, "ResourceNotFound"),
	inTree(scaleSetsDir, "Service.validateSpec"),
	inTree(scopeDir, "MachinePoolScope.createMachine"),
}
