apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata: {name: mp-42}
spec:
  clusterName: prod
  providerID: azure:///subscriptions/s/resourceGroups/rg/providers/Microsoft.Compute/virtualMachineScaleSets/mp/virtualMachines/42
  infrastructureRef: {kind: AzureMachinePoolMachine, name: mp-42}
status:
  phase: Failed
  failureReason: InvalidConfiguration
  failureMessage: Machine infrastructure resource with name "mp-42" has been deleted after being ready
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: {name: prod}
