apiVersion: v1
kind: List
items:
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata:
    name: shop
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 0cdef2b8-dddd-5607-ba0d-a83c6389d894
    labels:
      cluster.x-k8s.io/cluster-name: shop
  spec:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureCluster
      name: shop
    controlPlaneRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlane
      name: shop-control-plane
  status:
    phase: Provisioned
    infrastructureReady: true
    controlPlaneReady: true
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureCluster
  metadata:
    name: shop
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 0667d2d8-edd9-5eb8-95ce-83acbdd51183
    labels:
      cluster.x-k8s.io/cluster-name: shop
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: shop
  spec:
    subscriptionID: 00000000-0000-0000-0000-000000000001
    resourceGroup: shop-rg
    location: westus2
  status:
    ready: true
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachineTemplate
  metadata:
    name: shop-control-plane
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: cf4e2e90-f425-5156-a505-a7f12b0ceea5
    labels:
      cluster.x-k8s.io/cluster-name: shop
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: shop
  spec:
    template:
      spec:
        vmSize: Standard_D2s_v3
        osDisk:
          osType: Linux
          diskSizeGB: 128
        image:
          marketplace:
            publisher: cncf-upstream
            offer: capi
            sku: ubuntu-2204-gen1
            version: 130.3.20240717
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachineTemplate
  metadata:
    name: shop-workers
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 5b76458c-66ca-5dcc-b52b-bf6a262e6de7
    labels:
      cluster.x-k8s.io/cluster-name: shop
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: shop
  spec:
    template:
      spec:
        vmSize: Standard_D8s_v3
        osDisk:
          osType: Linux
          diskSizeGB: 128
        image:
          marketplace:
            publisher: cncf-upstream
            offer: capi
            sku: ubuntu-2204-gen1
            version: 130.3.20240717
- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata:
    name: shop-control-plane
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 75df2963-4770-58ce-9b8b-b9c2435a2ec8
    labels:
      cluster.x-k8s.io/cluster-name: shop
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: shop
  spec:
    replicas: 3
    version: v1.30.3
    kubeadmConfigSpec:
      format: cloud-config
    machineTemplate:
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureMachineTemplate
        name: shop-control-plane
  status:
    replicas: 3
    updatedReplicas: 3
    readyReplicas: 2
    ready: true
    initialized: true
    version: v1.30.3
    conditions:
    - type: Available
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata:
    name: shop-workers
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 0f95e0db-d1d1-56f9-a0ba-f60af1365ea3
    labels:
      cluster.x-k8s.io/cluster-name: shop
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: shop
  spec:
    clusterName: shop
    replicas: 3
    template:
      metadata:
        labels:
          cluster.x-k8s.io/deployment-name: shop-workers
      spec:
        clusterName: shop
        version: v1.30.3
        bootstrap:
          configRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
            kind: KubeadmConfigTemplate
            name: shop-workers
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureMachineTemplate
          name: shop-workers
  status:
    phase: ScalingUp
    replicas: 3
    updatedReplicas: 3
    readyReplicas: 2
    conditions:
    - type: Available
      status: 'False'
      lastTransitionTime: '2026-12-25T11:41:00Z'
      reason: WaitingForAvailableMachines
      message: Minimum availability requires 3 replicas, current 2 available
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineSet
  metadata:
    name: shop-workers-x7k2p
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 01110037-9ade-5f73-896f-2f8a56611487
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-workers
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: MachineDeployment
      name: shop-workers
  spec:
    clusterName: shop
    replicas: 3
    template:
      metadata:
        labels:
          cluster.x-k8s.io/deployment-name: shop-workers
      spec:
        clusterName: shop
        version: v1.30.3
        bootstrap:
          configRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
            kind: KubeadmConfigTemplate
            name: shop-workers
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureMachineTemplate
          name: shop-workers
  status:
    replicas: 3
    readyReplicas: 2
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    name: shop-control-plane-4kd9x
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 2bdc79f6-bb7e-513d-a879-6ad04b9912f5
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/control-plane: ''
    ownerReferences:
    - apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlane
      name: shop-control-plane
  spec:
    clusterName: shop
    version: v1.30.3
    bootstrap:
      dataSecretName: shop-control-plane-4kd9x
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachine
      name: shop-control-plane-4kd9x
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-4kd9x
  status:
    phase: Running
    nodeRef:
      name: shop-control-plane-4kd9x
    conditions:
    - type: NodeHealthy
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachine
  metadata:
    name: shop-control-plane-4kd9x
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: fe360f7b-1df5-5cf2-b30a-4c7d17a579ce
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/control-plane: ''
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Machine
      name: shop-control-plane-4kd9x
    annotations:
      cluster.x-k8s.io/cloned-from-name: shop-control-plane
      cluster.x-k8s.io/cloned-from-groupkind: AzureMachineTemplate.infrastructure.cluster.x-k8s.io
  spec:
    vmSize: Standard_D2s_v3
    osDisk:
      osType: Linux
      diskSizeGB: 128
    image:
      marketplace:
        publisher: cncf-upstream
        offer: capi
        sku: ubuntu-2204-gen1
        version: 130.3.20240717
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-4kd9x
  status:
    ready: true
    vmState: Succeeded
    conditions:
    - type: VMRunning
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    name: shop-control-plane-8wz2m
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: da2a98c4-7ab9-5e28-82f8-c2a3aa34120e
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/control-plane: ''
    ownerReferences:
    - apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlane
      name: shop-control-plane
  spec:
    clusterName: shop
    version: v1.30.3
    bootstrap:
      dataSecretName: shop-control-plane-8wz2m
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachine
      name: shop-control-plane-8wz2m
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-8wz2m
  status:
    phase: Running
    nodeRef:
      name: shop-control-plane-8wz2m
    conditions:
    - type: NodeHealthy
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachine
  metadata:
    name: shop-control-plane-8wz2m
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 733a35fe-66e6-5b8f-90ff-2ca5cfc9a5b4
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/control-plane: ''
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Machine
      name: shop-control-plane-8wz2m
    annotations:
      cluster.x-k8s.io/cloned-from-name: shop-control-plane
      cluster.x-k8s.io/cloned-from-groupkind: AzureMachineTemplate.infrastructure.cluster.x-k8s.io
  spec:
    vmSize: Standard_D2s_v3
    osDisk:
      osType: Linux
      diskSizeGB: 128
    image:
      marketplace:
        publisher: cncf-upstream
        offer: capi
        sku: ubuntu-2204-gen1
        version: 130.3.20240717
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-8wz2m
  status:
    ready: true
    vmState: Succeeded
    conditions:
    - type: VMRunning
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    name: shop-control-plane-q5t7c
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 01e449ed-1eb1-5da0-8308-633fd610cbdd
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/control-plane: ''
    ownerReferences:
    - apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlane
      name: shop-control-plane
  spec:
    clusterName: shop
    version: v1.30.3
    bootstrap:
      dataSecretName: shop-control-plane-q5t7c
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachine
      name: shop-control-plane-q5t7c
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-q5t7c
  status:
    phase: Running
    nodeRef:
      name: shop-control-plane-q5t7c
    conditions:
    - type: NodeHealthy
      status: Unknown
      lastTransitionTime: '2026-12-25T12:03:00Z'
      reason: NodeConditionsFailed
      message: Node condition Ready is Unknown.
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachine
  metadata:
    name: shop-control-plane-q5t7c
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 76fad968-90cf-5386-b89b-5ab7fdcf912c
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/control-plane: ''
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Machine
      name: shop-control-plane-q5t7c
    annotations:
      cluster.x-k8s.io/cloned-from-name: shop-control-plane
      cluster.x-k8s.io/cloned-from-groupkind: AzureMachineTemplate.infrastructure.cluster.x-k8s.io
  spec:
    vmSize: Standard_D2s_v3
    osDisk:
      osType: Linux
      diskSizeGB: 128
    image:
      marketplace:
        publisher: cncf-upstream
        offer: capi
        sku: ubuntu-2204-gen1
        version: 130.3.20240717
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-q5t7c
  status:
    ready: true
    vmState: Succeeded
    conditions:
    - type: VMRunning
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    name: shop-workers-x7k2p-2hf6b
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 3958ede4-af59-5f69-be2d-b692ac87e572
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-workers
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: MachineSet
      name: shop-workers-x7k2p
  spec:
    clusterName: shop
    version: v1.30.3
    bootstrap:
      dataSecretName: shop-workers-x7k2p-2hf6b
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachine
      name: shop-workers-x7k2p-2hf6b
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-workers-x7k2p-2hf6b
  status:
    phase: Running
    nodeRef:
      name: shop-workers-x7k2p-2hf6b
    conditions:
    - type: NodeHealthy
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachine
  metadata:
    name: shop-workers-x7k2p-2hf6b
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 8230d6c4-eab8-5f4e-b389-90aad20f4659
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-workers
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Machine
      name: shop-workers-x7k2p-2hf6b
    annotations:
      cluster.x-k8s.io/cloned-from-name: shop-workers
      cluster.x-k8s.io/cloned-from-groupkind: AzureMachineTemplate.infrastructure.cluster.x-k8s.io
  spec:
    vmSize: Standard_D8s_v3
    osDisk:
      osType: Linux
      diskSizeGB: 128
    image:
      marketplace:
        publisher: cncf-upstream
        offer: capi
        sku: ubuntu-2204-gen1
        version: 130.3.20240717
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-workers-x7k2p-2hf6b
  status:
    ready: true
    vmState: Succeeded
    conditions:
    - type: VMRunning
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    name: shop-workers-x7k2p-9rn4v
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 83cde95c-422a-5b65-bc9d-d5f8adef8a81
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-workers
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: MachineSet
      name: shop-workers-x7k2p
  spec:
    clusterName: shop
    version: v1.30.3
    bootstrap:
      dataSecretName: shop-workers-x7k2p-9rn4v
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachine
      name: shop-workers-x7k2p-9rn4v
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-workers-x7k2p-9rn4v
  status:
    phase: Running
    nodeRef:
      name: shop-workers-x7k2p-9rn4v
    conditions:
    - type: NodeHealthy
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachine
  metadata:
    name: shop-workers-x7k2p-9rn4v
    namespace: default
    creationTimestamp: '2026-11-02T09:00:00Z'
    uid: 34e5bbf3-eb2e-58f5-b441-d30347d99f13
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-workers
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Machine
      name: shop-workers-x7k2p-9rn4v
    annotations:
      cluster.x-k8s.io/cloned-from-name: shop-workers
      cluster.x-k8s.io/cloned-from-groupkind: AzureMachineTemplate.infrastructure.cluster.x-k8s.io
  spec:
    vmSize: Standard_D8s_v3
    osDisk:
      osType: Linux
      diskSizeGB: 128
    image:
      marketplace:
        publisher: cncf-upstream
        offer: capi
        sku: ubuntu-2204-gen1
        version: 130.3.20240717
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-workers-x7k2p-9rn4v
  status:
    ready: true
    vmState: Succeeded
    conditions:
    - type: VMRunning
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    name: shop-workers-x7k2p-lm8s3
    namespace: default
    creationTimestamp: '2026-12-25T11:41:00Z'
    uid: f9b714ae-2392-5e27-8168-9ad764dc9ac6
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-workers
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: MachineSet
      name: shop-workers-x7k2p
  spec:
    clusterName: shop
    version: v1.30.3
    bootstrap:
      dataSecretName: shop-workers-x7k2p-lm8s3
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachine
      name: shop-workers-x7k2p-lm8s3
  status:
    phase: Provisioning
    conditions:
    - type: NodeHealthy
      status: 'False'
      lastTransitionTime: '2026-12-25T11:41:00Z'
      reason: WaitingForNodeRef
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachine
  metadata:
    name: shop-workers-x7k2p-lm8s3
    namespace: default
    creationTimestamp: '2026-12-25T11:41:00Z'
    uid: 8ddf99ee-d596-57ef-b3cb-ef711c33188e
    labels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-workers
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Machine
      name: shop-workers-x7k2p-lm8s3
    annotations:
      cluster.x-k8s.io/cloned-from-name: shop-workers
      cluster.x-k8s.io/cloned-from-groupkind: AzureMachineTemplate.infrastructure.cluster.x-k8s.io
  spec:
    vmSize: Standard_D8s_v3
    osDisk:
      osType: Linux
      diskSizeGB: 128
    image:
      marketplace:
        publisher: cncf-upstream
        offer: capi
        sku: ubuntu-2204-gen1
        version: 130.3.20240717
  status:
    conditions:
    - type: VMRunning
      status: 'False'
      lastTransitionTime: '2026-12-25T11:41:00Z'
      reason: Failed
      message: 'virtualmachine failed to create or update. err: RESPONSE 409: 409 Conflict

        ERROR CODE: OperationNotAllowed

        {"error": {"code": "OperationNotAllowed", "message": "Operation could not be completed as it results in exceeding approved standardDSv3Family Cores quota."}}'
