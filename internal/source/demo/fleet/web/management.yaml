apiVersion: v1
items:
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata:
    creationTimestamp: "2026-12-25T11:55:10Z"
    generation: 1
    name: web
    namespace: staging
    resourceVersion: "108"
    uid: f2b34d71-ba21-4077-9fd0-6d1e75a8f160
  spec:
    clusterNetwork:
      pods:
        cidrBlocks:
        - 192.168.0.0/16
    controlPlaneEndpoint:
      host: web.example.com
      port: 6443
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureCluster
      name: web
      namespace: staging
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:10Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:10Z"
      status: "True"
      type: ControlPlaneInitialized
    - lastTransitionTime: "2026-12-25T11:55:10Z"
      status: "True"
      type: ControlPlaneReady
    - lastTransitionTime: "2026-12-25T11:55:10Z"
      status: "True"
      type: InfrastructureReady
    controlPlaneReady: true
    infrastructureReady: true
    phase: Provisioned
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachinePool
  metadata:
    annotations:
      cluster.x-k8s.io/replicas-managed-by: cluster-autoscaler
    creationTimestamp: "2026-12-25T11:55:10Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 25
    labels:
      cluster.x-k8s.io/cluster-name: web
    name: pool-autoscaled
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: web
      uid: f2b34d71-ba21-4077-9fd0-6d1e75a8f160
    resourceVersion: "672"
    uid: 77d79909-e8aa-46b7-8fc9-a92d2a2206b9
  spec:
    clusterName: web
    minReadySeconds: 0
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/0
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/2
    replicas: 3
    template:
      spec:
        bootstrap:
          dataSecretName: web-bootstrap
        clusterName: web
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureMachinePool
          name: pool-autoscaled
          namespace: staging
        nodeDeletionTimeout: 10s
        version: v1.30.3
  status:
    availableReplicas: 3
    bootstrapReady: true
    conditions:
    - lastTransitionTime: "2026-12-25T11:56:01Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:13Z"
      status: "True"
      type: BootstrapReady
    - lastTransitionTime: "2026-12-25T11:56:01Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:24Z"
      status: "True"
      type: ReplicasReady
    infrastructureReady: true
    nodeRefs:
    - apiVersion: v1
      kind: Node
      name: pool-autoscaled000000
      uid: e5ff48c9-c519-4b13-a687-aead155f038d
    - apiVersion: v1
      kind: Node
      name: pool-autoscaled000001
      uid: 243870bd-2d33-4e3f-98d9-5428762a6076
    - apiVersion: v1
      kind: Node
      name: pool-autoscaled000002
      uid: 3679699b-ad0e-491c-a4fc-73a13be4c300
    observedGeneration: 25
    phase: Running
    readyReplicas: 3
    replicas: 3
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachinePool
  metadata:
    creationTimestamp: "2026-12-25T11:55:10Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 7
    labels:
      cluster.x-k8s.io/cluster-name: web
    name: pool-lro
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: web
      uid: f2b34d71-ba21-4077-9fd0-6d1e75a8f160
    resourceVersion: "667"
    uid: 9945e744-7758-45e6-8574-c8d271cecf3d
  spec:
    clusterName: web
    minReadySeconds: 0
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/0
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/3
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/2
    replicas: 4
    template:
      spec:
        bootstrap:
          dataSecretName: web-bootstrap
        clusterName: web
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureMachinePool
          name: pool-lro
          namespace: staging
        nodeDeletionTimeout: 10s
        version: v1.30.3
  status:
    availableReplicas: 4
    bootstrapReady: true
    conditions:
    - lastTransitionTime: "2026-12-25T12:00:48Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:13Z"
      status: "True"
      type: BootstrapReady
    - lastTransitionTime: "2026-12-25T12:00:48Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:15Z"
      status: "True"
      type: ReplicasReady
    infrastructureReady: true
    nodeRefs:
    - apiVersion: v1
      kind: Node
      name: pool-lro000001
      uid: 98760d3a-3fb4-4f00-a622-04e210e91e6b
    - apiVersion: v1
      kind: Node
      name: pool-lro000000
      uid: 8763c68c-f884-4008-966d-6402ebda1aee
    - apiVersion: v1
      kind: Node
      name: pool-lro000003
      uid: 7e04d442-10dd-4314-b3d4-d06c4f436820
    - apiVersion: v1
      kind: Node
      name: pool-lro000002
      uid: 18a27a04-0be9-4d65-81eb-8af47ac28600
    observedGeneration: 7
    phase: Running
    readyReplicas: 4
    replicas: 4
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachinePool
  metadata:
    creationTimestamp: "2026-12-25T11:55:10Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 10
    labels:
      cluster.x-k8s.io/cluster-name: web
    name: pool-plain
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: web
      uid: f2b34d71-ba21-4077-9fd0-6d1e75a8f160
    resourceVersion: "660"
    uid: 35543c8c-72d9-4044-a58e-091ce9da5ffc
  spec:
    clusterName: web
    minReadySeconds: 0
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/0
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/2
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/3
    replicas: 3
    template:
      spec:
        bootstrap:
          dataSecretName: web-bootstrap
        clusterName: web
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureMachinePool
          name: pool-plain
          namespace: staging
        nodeDeletionTimeout: 10s
        version: v1.30.3
  status:
    availableReplicas: 3
    bootstrapReady: true
    conditions:
    - lastTransitionTime: "2026-12-25T11:57:29Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:13Z"
      status: "True"
      type: BootstrapReady
    - lastTransitionTime: "2026-12-25T11:57:29Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:57:29Z"
      status: "True"
      type: ReplicasReady
    infrastructureReady: true
    nodeRefs:
    - apiVersion: v1
      kind: Node
      name: pool-plain000000
      uid: 116e5879-3db2-4669-9c8a-5f0d07c6c3cd
    - apiVersion: v1
      kind: Node
      name: pool-plain000002
      uid: 51b8709b-0173-4143-b6ed-152dec055b9b
    - apiVersion: v1
      kind: Node
      name: pool-plain000003
      uid: ad259f08-b9bd-4573-bdd4-b6088d558bb0
    observedGeneration: 10
    phase: Running
    readyReplicas: 3
    replicas: 3
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-autoscaled
    name: pool-autoscaled-0
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-autoscaled
      uid: 77d79909-e8aa-46b7-8fc9-a92d2a2206b9
    resourceVersion: "296"
    uid: 06ef26ed-353d-4a0d-a1bc-c7e0b941c8e1
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-autoscaled-0
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/0
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:51Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:52Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: ff62ecc4-f7a8-42f2-aaa1-9f843011bcec
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-autoscaled000000
      uid: e5ff48c9-c519-4b13-a687-aead155f038d
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:39Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-autoscaled
    name: pool-autoscaled-1
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-autoscaled
      uid: 77d79909-e8aa-46b7-8fc9-a92d2a2206b9
    resourceVersion: "386"
    uid: 52ea38f9-f1d3-417c-b160-feda7253c6eb
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-autoscaled-1
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/1
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:51Z"
      status: "True"
      type: NodeHealthy
    failureMessage: 'Failure detected from referenced resource infrastructure.cluster.x-k8s.io/v1beta1,
      Kind=AzureMachinePoolMachine with name "pool-autoscaled-1": Azure VM state is
      Failed'
    failureReason: UpdateError
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:56:36Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: be11da4d-9acc-4ad1-8529-615095a3e27a
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-autoscaled000001
      uid: 243870bd-2d33-4e3f-98d9-5428762a6076
    observedGeneration: 2
    phase: Failed
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-autoscaled
    name: pool-autoscaled-2
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-autoscaled
      uid: 77d79909-e8aa-46b7-8fc9-a92d2a2206b9
    resourceVersion: "277"
    uid: f9fb33fa-ed2a-48c9-bae3-58774f645a5a
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-autoscaled-2
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/2
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:51Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: 289c75cf-2d2e-4e27-b130-e738cb4cd6a4
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-autoscaled000002
      uid: 3679699b-ad0e-491c-a4fc-73a13be4c300
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:38Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
    name: pool-lro-0
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-lro
      uid: 9945e744-7758-45e6-8574-c8d271cecf3d
    resourceVersion: "300"
    uid: 5dc52ca4-dc53-4b89-ab4a-aca02bafb9f7
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-lro-0
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/0
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:53Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: 5de8365f-9540-4db6-b0ee-adbc3f353178
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-lro000000
      uid: 8763c68c-f884-4008-966d-6402ebda1aee
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:38Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
    name: pool-lro-1
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-lro
      uid: 9945e744-7758-45e6-8574-c8d271cecf3d
    resourceVersion: "385"
    uid: b8c43150-3818-42eb-866b-4b50ef9e0649
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-lro-1
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/1
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:51Z"
      status: "True"
      type: NodeHealthy
    failureMessage: 'Failure detected from referenced resource infrastructure.cluster.x-k8s.io/v1beta1,
      Kind=AzureMachinePoolMachine with name "pool-lro-1": Azure VM state is Failed'
    failureReason: UpdateError
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:56:36Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: 842ca95b-be07-4515-925e-7d830f6acbfd
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-lro000001
      uid: 98760d3a-3fb4-4f00-a622-04e210e91e6b
    observedGeneration: 2
    phase: Failed
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:39Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
    name: pool-lro-2
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-lro
      uid: 9945e744-7758-45e6-8574-c8d271cecf3d
    resourceVersion: "320"
    uid: 983445eb-5e1c-45c9-bb4c-4af95a744896
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-lro-2
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/2
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:52Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:55Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: 1caa86aa-621e-4b10-b23d-1bda6aaa39a5
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-lro000002
      uid: 18a27a04-0be9-4d65-81eb-8af47ac28600
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T12:00:27Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
    name: pool-lro-3
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-lro
      uid: 9945e744-7758-45e6-8574-c8d271cecf3d
    resourceVersion: "610"
    uid: 54fd9dee-565c-4270-818b-bf7a9c509f15
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-lro-3
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/3
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:00:37Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T12:00:37Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T12:00:37Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T12:00:37Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: 6c68276e-bdb9-428e-872f-e3a98a488997
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-lro000003
      uid: 7e04d442-10dd-4314-b3d4-d06c4f436820
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:38Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-plain
    name: pool-plain-0
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-plain
      uid: 35543c8c-72d9-4044-a58e-091ce9da5ffc
    resourceVersion: "317"
    uid: 1f9d0b9f-b637-423b-b6cb-37bc8d2e14bd
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-plain-0
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/0
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:52Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:52Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: 31524b5d-e1c4-40c8-8b95-35bc7790899b
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-plain000000
      uid: 116e5879-3db2-4669-9c8a-5f0d07c6c3cd
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:40Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-plain
    name: pool-plain-2
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-plain
      uid: 35543c8c-72d9-4044-a58e-091ce9da5ffc
    resourceVersion: "319"
    uid: a04be32b-2a27-45f0-931e-8df013c5faeb
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-plain-2
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/2
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:50Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:53Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:53Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: dfc7c666-41d6-46e9-b240-7e89a433463d
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-plain000002
      uid: 51b8709b-0173-4143-b6ed-152dec055b9b
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:57:08Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-plain
    name: pool-plain-3
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-plain
      uid: 35543c8c-72d9-4044-a58e-091ce9da5ffc
    resourceVersion: "461"
    uid: 942a07ac-b008-4136-b6b5-c45f67858573
  spec:
    bootstrap: {}
    clusterName: web
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: pool-plain-3
      namespace: staging
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/3
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:57:18Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:57:18Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:57:18Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:57:18Z"
    nodeInfo:
      architecture: amd64
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: 7cc973e9-4d4e-44c9-a20d-5b3b8f369424
    nodeRef:
      apiVersion: v1
      kind: Node
      name: pool-plain000003
      uid: ad259f08-b9bd-4573-bdd4-b6088d558bb0
    observedGeneration: 2
    phase: Running
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureCluster
  metadata:
    creationTimestamp: "2026-12-25T11:55:10Z"
    generation: 1
    labels:
      cluster.x-k8s.io/cluster-name: web
    name: web
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Cluster
      name: web
      uid: f2b34d71-ba21-4077-9fd0-6d1e75a8f160
    resourceVersion: "107"
    uid: ef7c568e-94ea-4e64-9690-d008cc23605b
  spec:
    azureEnvironment: AzurePublicCloud
    controlPlaneEndpoint:
      host: web.example.com
      port: 6443
    identityRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureClusterIdentity
      name: cluster-identity
    location: westus2
    networkSpec:
      apiServerLB:
        backendPool:
          name: web-public-lb-backendPool
        frontendIPs:
        - name: web-public-lb-frontEnd
          publicIP:
            dnsName: web.example.com
            name: pip-web-apiserver
        idleTimeoutInMinutes: 4
        name: web-public-lb
        sku: Standard
        type: Public
      subnets:
      - cidrBlocks:
        - 10.0.0.0/16
        name: control-plane-subnet
        role: control-plane
        securityGroup:
          name: web-controlplane-nsg
      - cidrBlocks:
        - 10.1.0.0/16
        name: node-subnet
        natGateway:
          ip:
            name: pip-web-node-natgw
          name: web-node-natgw
        role: node
        routeTable:
          name: web-node-routetable
        securityGroup:
          name: web-node-nsg
      vnet:
        cidrBlocks:
        - 10.0.0.0/8
        name: web-vnet
        resourceGroup: web-rg
    resourceGroup: web-rg
    subscriptionID: 00000000-0000-0000-0000-000000000001
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:10Z"
      status: "True"
      type: Ready
    failureDomains:
      "1":
        controlPlane: true
      "2":
        controlPlane: true
      "3":
        controlPlane: true
    ready: true
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureClusterIdentity
  metadata:
    creationTimestamp: "2026-12-25T11:55:10Z"
    generation: 1
    labels:
      clusterctl.cluster.x-k8s.io/move-hierarchy: "true"
    name: cluster-identity
    namespace: staging
    resourceVersion: "104"
    uid: a048cf34-7d43-4963-96f2-3c51bf7b2a08
  spec:
    allowedNamespaces: {}
    clientID: 00000000-0000-0000-0000-000000000003
    tenantID: 00000000-0000-0000-0000-000000000002
    type: WorkloadIdentity
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePool
  metadata:
    annotations:
      clusterctl.cluster.x-k8s.io/block-move: "true"
      sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-vmss: '{"kubernetes.io_cluster_web":"owned"}'
      sigs.k8s.io/cluster-api-provider-azure-vmss-custom-data-hash: 9ab9f0f8f4e5aa482cce8d113de379ec62dfed906cdcce4a589aa628bdddaac0
    creationTimestamp: "2026-12-25T11:55:10Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 26
    labels:
      cluster.x-k8s.io/cluster-name: web
    name: pool-autoscaled
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-autoscaled
      uid: 77d79909-e8aa-46b7-8fc9-a92d2a2206b9
    resourceVersion: "668"
    uid: 2bd740c3-673a-4f9f-b6c0-a18f34c56f14
  spec:
    identity: None
    location: westus2
    orchestrationMode: Uniform
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/0
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/2
    strategy:
      rollingUpdate:
        deletePolicy: Oldest
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      diagnostics:
        boot:
          storageAccountType: Managed
      networkInterfaces:
      - privateIPConfigs: 1
        subnetName: node-subnet
      osDisk:
        cachingType: None
        diskSizeGB: 30
        managedDisk:
          storageAccountType: Premium_LRS
        osType: Linux
      sshPublicKey: c3NoLXJzYSBBQUFBcGxhY2Vob2xkZXIgbGFiCg==
      vmSize: Standard_D2s_v3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:56:00Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:37Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:56:00Z"
      status: "True"
      type: ScaleSetDesiredReplicas
    - lastTransitionTime: "2026-12-25T11:56:00Z"
      status: "True"
      type: ScaleSetModelUpdated
    - lastTransitionTime: "2026-12-25T11:56:00Z"
      status: "True"
      type: ScaleSetRunning
    image:
      marketplace:
        offer: capi
        publisher: cncf-upstream
        sku: ubuntu-2204-gen1
        thirdPartyImage: false
        version: 130.3.20240717
    infrastructureMachineKind: AzureMachinePoolMachine
    provisioningState: Succeeded
    ready: true
    replicas: 3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePool
  metadata:
    annotations:
      clusterctl.cluster.x-k8s.io/block-move: "true"
      sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-vmss: '{"kubernetes.io_cluster_web":"owned"}'
      sigs.k8s.io/cluster-api-provider-azure-vmss-custom-data-hash: 9ab9f0f8f4e5aa482cce8d113de379ec62dfed906cdcce4a589aa628bdddaac0
    creationTimestamp: "2026-12-25T11:55:10Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 10
    labels:
      cluster.x-k8s.io/cluster-name: web
    name: pool-lro
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-lro
      uid: 9945e744-7758-45e6-8574-c8d271cecf3d
    resourceVersion: "663"
    uid: d276c681-cc3c-4277-a400-26539f9f5385
  spec:
    identity: None
    location: westus2
    orchestrationMode: Uniform
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/0
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/3
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/2
    strategy:
      rollingUpdate:
        deletePolicy: Oldest
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      diagnostics:
        boot:
          storageAccountType: Managed
      networkInterfaces:
      - privateIPConfigs: 1
        subnetName: node-subnet
      osDisk:
        cachingType: None
        diskSizeGB: 30
        managedDisk:
          storageAccountType: Premium_LRS
        osType: Linux
      sshPublicKey: c3NoLXJzYSBBQUFBcGxhY2Vob2xkZXIgbGFiCg==
      vmSize: Standard_D2s_v3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:00:48Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T12:00:26Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T12:00:48Z"
      status: "True"
      type: ScaleSetDesiredReplicas
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      status: "True"
      type: ScaleSetModelUpdated
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      status: "True"
      type: ScaleSetRunning
    image:
      marketplace:
        offer: capi
        publisher: cncf-upstream
        sku: ubuntu-2204-gen1
        thirdPartyImage: false
        version: 130.3.20240717
    infrastructureMachineKind: AzureMachinePoolMachine
    provisioningState: Succeeded
    ready: true
    replicas: 4
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePool
  metadata:
    annotations:
      clusterctl.cluster.x-k8s.io/block-move: "true"
      sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-vmss: '{"kubernetes.io_cluster_web":"owned"}'
      sigs.k8s.io/cluster-api-provider-azure-vmss-custom-data-hash: 9ab9f0f8f4e5aa482cce8d113de379ec62dfed906cdcce4a589aa628bdddaac0
    creationTimestamp: "2026-12-25T11:55:10Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 12
    labels:
      cluster.x-k8s.io/cluster-name: web
    name: pool-plain
    namespace: staging
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: pool-plain
      uid: 35543c8c-72d9-4044-a58e-091ce9da5ffc
    resourceVersion: "654"
    uid: a6e707b3-b050-42a7-beaf-bfe2d7d9cc01
  spec:
    identity: None
    location: westus2
    orchestrationMode: Uniform
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/0
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/2
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/3
    strategy:
      rollingUpdate:
        deletePolicy: Oldest
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      diagnostics:
        boot:
          storageAccountType: Managed
      networkInterfaces:
      - privateIPConfigs: 1
        subnetName: node-subnet
      osDisk:
        cachingType: None
        diskSizeGB: 30
        managedDisk:
          storageAccountType: Premium_LRS
        osType: Linux
      sshPublicKey: c3NoLXJzYSBBQUFBcGxhY2Vob2xkZXIgbGFiCg==
      vmSize: Standard_D2s_v3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:57:29Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:57:08Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:57:29Z"
      status: "True"
      type: ScaleSetDesiredReplicas
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      status: "True"
      type: ScaleSetModelUpdated
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      status: "True"
      type: ScaleSetRunning
    image:
      marketplace:
        offer: capi
        publisher: cncf-upstream
        sku: ubuntu-2204-gen1
        thirdPartyImage: false
        version: 130.3.20240717
    infrastructureMachineKind: AzureMachinePoolMachine
    provisioningState: Succeeded
    ready: true
    replicas: 3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-autoscaled
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-autoscaled
      web: owned
    name: pool-autoscaled-0
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-autoscaled
      uid: 2bd740c3-673a-4f9f-b6c0-a18f34c56f14
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-autoscaled-0
      uid: 06ef26ed-353d-4a0d-a1bc-c7e0b941c8e1
    resourceVersion: "241"
    uid: 2b498136-27cc-471a-a8c2-6d8c1a5ba890
  spec:
    instanceID: "0"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-autoscaled000000
      uid: e5ff48c9-c519-4b13-a687-aead155f038d
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-autoscaled
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-autoscaled
      web: owned
    name: pool-autoscaled-1
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-autoscaled
      uid: 2bd740c3-673a-4f9f-b6c0-a18f34c56f14
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-autoscaled-1
      uid: 52ea38f9-f1d3-417c-b160-feda7253c6eb
    resourceVersion: "525"
    uid: 6df39e05-5933-42c1-ba12-baeb4513f136
  spec:
    instanceID: "1"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/1
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: NodeHealthy
    failureMessage: Azure VM state is Failed
    failureReason: UpdateError
    latestModelApplied: true
    nodeRef:
      name: pool-autoscaled000001
      uid: 243870bd-2d33-4e3f-98d9-5428762a6076
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-autoscaled
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-autoscaled
      web: owned
    name: pool-autoscaled-2
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-autoscaled
      uid: 2bd740c3-673a-4f9f-b6c0-a18f34c56f14
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-autoscaled-2
      uid: f9fb33fa-ed2a-48c9-bae3-58774f645a5a
    resourceVersion: "237"
    uid: 9d374dc3-6b1b-4675-9fdc-e235e28208e1
  spec:
    instanceID: "2"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-autoscaled/virtualMachines/2
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-autoscaled000002
      uid: 3679699b-ad0e-491c-a4fc-73a13be4c300
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-lro
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
      web: owned
    name: pool-lro-0
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-lro
      uid: d276c681-cc3c-4277-a400-26539f9f5385
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-lro-0
      uid: 5dc52ca4-dc53-4b89-ab4a-aca02bafb9f7
    resourceVersion: "254"
    uid: 33ff3ee8-ff57-4faa-bb69-829a2a3088d5
  spec:
    instanceID: "0"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-lro000000
      uid: 8763c68c-f884-4008-966d-6402ebda1aee
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-lro
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
      web: owned
    name: pool-lro-1
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-lro
      uid: d276c681-cc3c-4277-a400-26539f9f5385
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-lro-1
      uid: b8c43150-3818-42eb-866b-4b50ef9e0649
    resourceVersion: "524"
    uid: 8147199a-8c46-4bb5-80d6-a48e1cfbe24d
  spec:
    instanceID: "1"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/1
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: NodeHealthy
    failureMessage: Azure VM state is Failed
    failureReason: UpdateError
    latestModelApplied: true
    nodeRef:
      name: pool-lro000001
      uid: 98760d3a-3fb4-4f00-a622-04e210e91e6b
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:38Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-lro
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
      web: owned
    name: pool-lro-2
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-lro
      uid: d276c681-cc3c-4277-a400-26539f9f5385
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-lro-2
      uid: 983445eb-5e1c-45c9-bb4c-4af95a744896
    resourceVersion: "270"
    uid: 2f889352-89e9-49e0-8647-be1a5a75180b
  spec:
    instanceID: "2"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/2
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-lro000002
      uid: 18a27a04-0be9-4d65-81eb-8af47ac28600
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T12:00:26Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-lro
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-lro
      web: owned
    name: pool-lro-3
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-lro
      uid: d276c681-cc3c-4277-a400-26539f9f5385
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-lro-3
      uid: 54fd9dee-565c-4270-818b-bf7a9c509f15
    resourceVersion: "601"
    uid: d48d88a9-d346-4f6f-93e8-6639d7c8231b
  spec:
    instanceID: "3"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-lro/virtualMachines/3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:00:36Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T12:00:36Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T12:00:36Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-lro000003
      uid: 7e04d442-10dd-4314-b3d4-d06c4f436820
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:37Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-plain
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-plain
      web: owned
    name: pool-plain-0
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-plain
      uid: a6e707b3-b050-42a7-beaf-bfe2d7d9cc01
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-plain-0
      uid: 1f9d0b9f-b637-423b-b6cb-37bc8d2e14bd
    resourceVersion: "260"
    uid: 14c7f26e-2566-4ffe-9db0-0a568593b9ce
  spec:
    instanceID: "0"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-plain000000
      uid: 116e5879-3db2-4669-9c8a-5f0d07c6c3cd
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:38Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-plain
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-plain
      web: owned
    name: pool-plain-2
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-plain
      uid: a6e707b3-b050-42a7-beaf-bfe2d7d9cc01
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-plain-2
      uid: a04be32b-2a27-45f0-931e-8df013c5faeb
    resourceVersion: "268"
    uid: 4dda6866-7ab6-4a12-87fb-9137d3fb8ec0
  spec:
    instanceID: "2"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/2
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:49Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-plain000002
      uid: 51b8709b-0173-4143-b6ed-152dec055b9b
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:57:08Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: pool-plain
      cluster.x-k8s.io/cluster-name: web
      cluster.x-k8s.io/pool-name: pool-plain
      web: owned
    name: pool-plain-3
    namespace: staging
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: pool-plain
      uid: a6e707b3-b050-42a7-beaf-bfe2d7d9cc01
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: pool-plain-3
      uid: 942a07ac-b008-4136-b6b5-c45f67858573
    resourceVersion: "452"
    uid: ae3194d4-382e-487a-8f0d-f4a89c5a4883
  spec:
    instanceID: "3"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/web-rg/providers/Microsoft.Compute/virtualMachineScaleSets/pool-plain/virtualMachines/3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:57:18Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:57:18Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:57:18Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: pool-plain000003
      uid: ad259f08-b9bd-4573-bdd4-b6088d558bb0
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
kind: List
metadata:
  resourceVersion: ""
