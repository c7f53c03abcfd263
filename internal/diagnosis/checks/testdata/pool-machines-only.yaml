apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePoolMachine
metadata: {name: mp-0}
status: {provisioningState: Failed, failureReason: UpdateError, failureMessage: Azure VM state is Failed}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePoolMachine
metadata: {name: mp-1}
status: {provisioningState: Failed, ready: true, nodeRef: {name: mp000001}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePoolMachine
metadata: {name: mp-2, creationTimestamp: "2025-03-01T09:00:00Z"}
spec: {providerID: "azure:///subscriptions/s/resourceGroups/rg/providers/Microsoft.Compute/virtualMachineScaleSets/mp/virtualMachines/2"}
status:
  provisioningState: Succeeded
  conditions:
  - {type: NodeHealthy, status: "False", reason: NodeProvisioning}
