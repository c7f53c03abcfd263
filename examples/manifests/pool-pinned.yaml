# A proposed change to the sample fleet: a larger VM size, which replaces a node.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata:
  name: pool-pinned
  namespace: default
spec:
  location: westus2
  template:
    vmSize: Standard_D4s_v3
    osDisk: {osType: Linux, diskSizeGB: 30}
    image:
      marketplace: {publisher: cncf-upstream, offer: capi, sku: ubuntu-2204-gen1, version: 130.5.20240917}
