apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata: {name: mp, deletionTimestamp: "2025-03-01T09:00:00Z", finalizers: [machinepool.cluster.x-k8s.io]}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePoolMachine
metadata:
  name: mp-0
  finalizers: [azuremachinepoolmachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{kind: AzureMachinePool, name: mp}]
spec: {providerID: "azure:///subscriptions/s/resourceGroups/rg/providers/Microsoft.Compute/virtualMachineScaleSets/mp/virtualMachines/0"}
