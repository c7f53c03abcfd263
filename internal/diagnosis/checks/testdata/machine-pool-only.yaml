apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: mp}
spec:
  clusterName: prod
  replicas: 3
  template: {spec: {infrastructureRef: {kind: AzureMachinePool, name: mp}}}
status:
  conditions:
  - type: InfrastructureReady
    status: "False"
    reason: Failed
    message: 'scalesets failed to create or update. err: Code="ZonalAllocationFailed" Message="Zone 2 is full."'
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: {name: prod}
