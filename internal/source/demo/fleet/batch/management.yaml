apiVersion: v1
items:
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata:
    creationTimestamp: "2026-12-25T11:55:09Z"
    generation: 1
    name: batch
    namespace: default
    resourceVersion: "108"
    uid: 3abfbdcb-72c8-4d23-a2e3-e828b9c75788
  spec:
    clusterNetwork:
      pods:
        cidrBlocks:
        - 192.168.0.0/16
    controlPlaneEndpoint:
      host: batch.example.com
      port: 6443
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureCluster
      name: batch
      namespace: default
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:09Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:09Z"
      status: "True"
      type: ControlPlaneInitialized
    - lastTransitionTime: "2026-12-25T11:55:09Z"
      status: "True"
      type: ControlPlaneReady
    - lastTransitionTime: "2026-12-25T11:55:09Z"
      status: "True"
      type: InfrastructureReady
    controlPlaneReady: true
    infrastructureReady: true
    phase: Provisioned
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachinePool
  metadata:
    creationTimestamp: "2026-12-25T11:55:09Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: batch
    name: system
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: batch
      uid: 3abfbdcb-72c8-4d23-a2e3-e828b9c75788
    resourceVersion: "236"
    uid: da1ec115-2b10-4ce9-8641-cf46d815e1d5
  spec:
    clusterName: batch
    minReadySeconds: 0
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/0
    replicas: 2
    template:
      spec:
        bootstrap:
          dataSecretName: batch-bootstrap
        clusterName: batch
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureMachinePool
          name: system
          namespace: default
        nodeDeletionTimeout: 10s
        version: v1.30.3
  status:
    availableReplicas: 2
    bootstrapReady: true
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:58Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:12Z"
      status: "True"
      type: BootstrapReady
    - lastTransitionTime: "2026-12-25T11:55:58Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:22Z"
      status: "True"
      type: ReplicasReady
    infrastructureReady: true
    nodeRefs:
    - apiVersion: v1
      kind: Node
      name: system000001
      uid: ad9aba9c-e31d-4e5f-bdd8-86a2bdf459d8
    - apiVersion: v1
      kind: Node
      name: system000000
      uid: fb20ddea-9fcc-4420-8692-6a869f2caebb
    observedGeneration: 2
    phase: Running
    readyReplicas: 2
    replicas: 2
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachinePool
  metadata:
    creationTimestamp: "2026-12-25T11:55:09Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 3
    labels:
      cluster.x-k8s.io/cluster-name: batch
    name: workers
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      name: batch
      uid: 3abfbdcb-72c8-4d23-a2e3-e828b9c75788
    resourceVersion: "242"
    uid: 64db48c3-5c68-46d7-a62f-4a9ffb6fdd7c
  spec:
    clusterName: batch
    minReadySeconds: 0
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/0
    replicas: 5
    template:
      spec:
        bootstrap:
          dataSecretName: batch-bootstrap
        clusterName: batch
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureMachinePool
          name: workers
          namespace: default
        nodeDeletionTimeout: 10s
        version: v1.30.3
  status:
    availableReplicas: 2
    bootstrapReady: true
    conditions:
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      message: scalesets creating or updating
      reason: Creating
      severity: Info
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:12Z"
      status: "True"
      type: BootstrapReady
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      message: scalesets creating or updating
      reason: Creating
      severity: Info
      status: "False"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:14Z"
      status: "True"
      type: ReplicasReady
    infrastructureReady: true
    nodeRefs:
    - apiVersion: v1
      kind: Node
      name: workers000001
      uid: 4aecf7d8-1ba5-4135-9607-68279bf38223
    - apiVersion: v1
      kind: Node
      name: workers000000
      uid: 6d7a7547-f19a-4fa3-85f3-4ef8598efabf
    observedGeneration: 3
    phase: ScalingUp
    readyReplicas: 2
    replicas: 2
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:36Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: system
    name: system-0
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: system
      uid: da1ec115-2b10-4ce9-8641-cf46d815e1d5
    resourceVersion: "220"
    uid: 338fef95-b2e2-4554-9b49-ea47a2b68163
  spec:
    bootstrap: {}
    clusterName: batch
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: system-0
      namespace: default
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/0
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:48Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:49Z"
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
      systemUUID: 1cd7f82e-8eec-46e9-9274-0e66a3742181
    nodeRef:
      apiVersion: v1
      kind: Node
      name: system000000
      uid: fb20ddea-9fcc-4420-8692-6a869f2caebb
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:36Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: system
    name: system-1
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: system
      uid: da1ec115-2b10-4ce9-8641-cf46d815e1d5
    resourceVersion: "216"
    uid: 01f05484-0357-41c4-949f-019c6d7ff1bd
  spec:
    bootstrap: {}
    clusterName: batch
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: system-1
      namespace: default
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/1
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:47Z"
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
      systemUUID: 9ad63813-8651-41c6-a3c4-02cbd25d116d
    nodeRef:
      apiVersion: v1
      kind: Node
      name: system000001
      uid: ad9aba9c-e31d-4e5f-bdd8-86a2bdf459d8
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:36Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: workers
    name: workers-0
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: workers
      uid: 64db48c3-5c68-46d7-a62f-4a9ffb6fdd7c
    resourceVersion: "217"
    uid: 8ec1aac1-5138-4954-b7cb-2e8f67db4260
  spec:
    bootstrap: {}
    clusterName: batch
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: workers-0
      namespace: default
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/0
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:48Z"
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
      systemUUID: 64b49264-ce22-4301-b638-6da3b9fddf48
    nodeRef:
      apiVersion: v1
      kind: Node
      name: workers000000
      uid: 6d7a7547-f19a-4fa3-85f3-4ef8598efabf
    observedGeneration: 2
    phase: Running
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-25T11:55:36Z"
    finalizers:
    - machine.cluster.x-k8s.io
    generation: 2
    labels:
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: workers
    name: workers-1
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: workers
      uid: 64db48c3-5c68-46d7-a62f-4a9ffb6fdd7c
    resourceVersion: "214"
    uid: 57988512-a6c0-48e9-8512-495c260d1f24
  spec:
    bootstrap: {}
    clusterName: batch
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePoolMachine
      name: workers-1
      namespace: default
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/1
    version: v1.30.3
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: InfrastructureReady
    - lastTransitionTime: "2026-12-25T11:55:47Z"
      status: "True"
      type: NodeHealthy
    infrastructureReady: true
    lastUpdated: "2026-12-25T11:55:48Z"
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
      systemUUID: dbaf037a-d4c2-42f6-9bfa-229b57b9a470
    nodeRef:
      apiVersion: v1
      kind: Node
      name: workers000001
      uid: 4aecf7d8-1ba5-4135-9607-68279bf38223
    observedGeneration: 2
    phase: Running
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureCluster
  metadata:
    creationTimestamp: "2026-12-25T11:55:09Z"
    generation: 1
    labels:
      cluster.x-k8s.io/cluster-name: batch
    name: batch
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Cluster
      name: batch
      uid: 3abfbdcb-72c8-4d23-a2e3-e828b9c75788
    resourceVersion: "107"
    uid: 373d459f-0f6a-40b4-ab6b-c63c2950efc7
  spec:
    azureEnvironment: AzurePublicCloud
    controlPlaneEndpoint:
      host: batch.example.com
      port: 6443
    identityRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureClusterIdentity
      name: cluster-identity
    location: westus2
    networkSpec:
      apiServerLB:
        backendPool:
          name: batch-public-lb-backendPool
        frontendIPs:
        - name: batch-public-lb-frontEnd
          publicIP:
            dnsName: batch.example.com
            name: pip-batch-apiserver
        idleTimeoutInMinutes: 4
        name: batch-public-lb
        sku: Standard
        type: Public
      subnets:
      - cidrBlocks:
        - 10.0.0.0/16
        name: control-plane-subnet
        role: control-plane
        securityGroup:
          name: batch-controlplane-nsg
      - cidrBlocks:
        - 10.1.0.0/16
        name: node-subnet
        natGateway:
          ip:
            name: pip-batch-node-natgw
          name: batch-node-natgw
        role: node
        routeTable:
          name: batch-node-routetable
        securityGroup:
          name: batch-node-nsg
      vnet:
        cidrBlocks:
        - 10.0.0.0/8
        name: batch-vnet
        resourceGroup: batch-rg
    resourceGroup: batch-rg
    subscriptionID: 00000000-0000-0000-0000-000000000001
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:09Z"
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
  kind: AzureMachinePool
  metadata:
    annotations:
      clusterctl.cluster.x-k8s.io/block-move: "true"
      sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-vmss: '{"kubernetes.io_cluster_batch":"owned"}'
      sigs.k8s.io/cluster-api-provider-azure-vmss-custom-data-hash: 9ab9f0f8f4e5aa482cce8d113de379ec62dfed906cdcce4a589aa628bdddaac0
    creationTimestamp: "2026-12-25T11:55:09Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 4
    labels:
      cluster.x-k8s.io/cluster-name: batch
    name: system
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: system
      uid: da1ec115-2b10-4ce9-8641-cf46d815e1d5
    resourceVersion: "229"
    uid: 3b2ce830-71a5-4046-a3d7-408f9eca4a51
  spec:
    identity: None
    location: westus2
    orchestrationMode: Uniform
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/0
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
    - lastTransitionTime: "2026-12-25T11:55:58Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:36Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:58Z"
      status: "True"
      type: ScaleSetDesiredReplicas
    - lastTransitionTime: "2026-12-25T11:55:58Z"
      status: "True"
      type: ScaleSetModelUpdated
    - lastTransitionTime: "2026-12-25T11:55:58Z"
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
    replicas: 2
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePool
  metadata:
    annotations:
      clusterctl.cluster.x-k8s.io/block-move: "true"
      sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-vmss: '{"kubernetes.io_cluster_batch":"owned"}'
      sigs.k8s.io/cluster-api-provider-azure-vmss-custom-data-hash: 9ab9f0f8f4e5aa482cce8d113de379ec62dfed906cdcce4a589aa628bdddaac0
    creationTimestamp: "2026-12-25T11:55:09Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 3
    labels:
      cluster.x-k8s.io/cluster-name: batch
    name: workers
    namespace: default
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: MachinePool
      name: workers
      uid: 64db48c3-5c68-46d7-a62f-4a9ffb6fdd7c
    resourceVersion: "241"
    uid: b7bf5711-ce66-4b68-9d63-58b7de3d4e33
  spec:
    identity: None
    location: westus2
    orchestrationMode: Uniform
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers
    providerIDList:
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/1
    - azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/0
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
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      message: scalesets creating or updating
      reason: Creating
      severity: Info
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:56:10Z"
      message: scalesets creating or updating
      reason: Creating
      severity: Info
      status: "False"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:57Z"
      status: "True"
      type: ScaleSetDesiredReplicas
    - lastTransitionTime: "2026-12-25T11:55:57Z"
      status: "True"
      type: ScaleSetModelUpdated
    - lastTransitionTime: "2026-12-25T11:55:57Z"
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
    longRunningOperationStates:
    - data: eyJ0eXBlIjoiVmlydHVhbE1hY2hpbmVTY2FsZVNldHNDbGllbnRDcmVhdGVPclVwZGF0ZVJlc3BvbnNlIiwidG9rZW4iOnsiYXN5bmNVUkwiOiJodHRwczovLzEyNy4wLjAuMTo4NDQzL3N1YnNjcmlwdGlvbnMvMDAwMDAwMDAtMDAwMC0wMDAwLTAwMDAtMDAwMDAwMDAwMDAxL3Byb3ZpZGVycy9NaWNyb3NvZnQuQ29tcHV0ZS9sb2NhdGlvbnMvd2VzdHVzMi9vcGVyYXRpb25zL2Q1Y2JiYmNhLTg5MzEtNDIwZS05YTVkLTAxYTEwNzJhMDhkNz9wPTk0YjQ3MDI0LTM0Y2ItNDhjOS04NDQwLWQzYjE5NmZlM2E0Nlx1MDAyNmFwaS12ZXJzaW9uPTIwMjQtMDMtMDFcdTAwMjZ0PTYzOTMzNzk2NTY4MDE0ODI1Nlx1MDAyNmM9TU9DS0NFUlRcdTAwMjZzPU1PQ0tTSUdOQVRVUkVcdTAwMjZoPU1PQ0tIQVNIIiwibG9jVVJMIjoiIiwib3JpZ1VSTCI6Imh0dHBzOi8vMTI3LjAuMC4xOjg0NDMvc3Vic2NyaXB0aW9ucy8wMDAwMDAwMC0wMDAwLTAwMDAtMDAwMC0wMDAwMDAwMDAwMDEvcmVzb3VyY2VHcm91cHMvYmF0Y2gtcmcvcHJvdmlkZXJzL01pY3Jvc29mdC5Db21wdXRlL3ZpcnR1YWxNYWNoaW5lU2NhbGVTZXRzL3dvcmtlcnM_YXBpLXZlcnNpb249MjAyNC0wMy0wMSIsIm1ldGhvZCI6IlBVVCIsImZpbmFsU3RhdGUiOiIiLCJzdGF0ZSI6IkluUHJvZ3Jlc3MifX0=
      name: workers
      resourceGroup: batch-rg
      serviceName: scalesets
      type: PUT
    provisioningState: Succeeded
    ready: true
    replicas: 2
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:36Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: system
      batch: owned
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: system
    name: system-0
    namespace: default
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: system
      uid: 3b2ce830-71a5-4046-a3d7-408f9eca4a51
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: system-0
      uid: 338fef95-b2e2-4554-9b49-ea47a2b68163
    resourceVersion: "189"
    uid: e5afae57-1b99-4d75-ba69-c04865446453
  spec:
    instanceID: "0"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: system000000
      uid: fb20ddea-9fcc-4420-8692-6a869f2caebb
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:35Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: system
      batch: owned
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: system
    name: system-1
    namespace: default
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: system
      uid: 3b2ce830-71a5-4046-a3d7-408f9eca4a51
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: system-1
      uid: 01f05484-0357-41c4-949f-019c6d7ff1bd
    resourceVersion: "182"
    uid: 5aaa296a-52ee-4ec5-8a44-2776f35e5ab1
  spec:
    instanceID: "1"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/system/virtualMachines/1
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: system000001
      uid: ad9aba9c-e31d-4e5f-bdd8-86a2bdf459d8
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:36Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: workers
      batch: owned
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: workers
    name: workers-0
    namespace: default
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: workers
      uid: b7bf5711-ce66-4b68-9d63-58b7de3d4e33
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: workers-0
      uid: 8ec1aac1-5138-4954-b7cb-2e8f67db4260
    resourceVersion: "188"
    uid: 6d299362-b45a-4e72-aee5-c4058e71906e
  spec:
    instanceID: "0"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: workers000000
      uid: 6d7a7547-f19a-4fa3-85f3-4ef8598efabf
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata:
    creationTimestamp: "2026-12-25T11:55:36Z"
    finalizers:
    - azuremachinepoolmachine.infrastructure.cluster.x-k8s.io
    generation: 1
    labels:
      azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool: workers
      batch: owned
      cluster.x-k8s.io/cluster-name: batch
      cluster.x-k8s.io/pool-name: workers
    name: workers-1
    namespace: default
    ownerReferences:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      kind: AzureMachinePool
      name: workers
      uid: b7bf5711-ce66-4b68-9d63-58b7de3d4e33
    - apiVersion: cluster.x-k8s.io/v1beta1
      blockOwnerDeletion: true
      controller: true
      kind: Machine
      name: workers-1
      uid: 57988512-a6c0-48e9-8512-495c260d1f24
    resourceVersion: "183"
    uid: 49f635d9-a2d9-481a-8ed2-85fa7509b62e
  spec:
    instanceID: "1"
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/batch-rg/providers/Microsoft.Compute/virtualMachineScaleSets/workers/virtualMachines/1
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: BootstrapSucceeded
    - lastTransitionTime: "2026-12-25T11:55:46Z"
      status: "True"
      type: NodeHealthy
    latestModelApplied: true
    nodeRef:
      name: workers000001
      uid: 4aecf7d8-1ba5-4135-9607-68279bf38223
    provisioningState: Succeeded
    ready: true
    version: v1.30.3
kind: List
metadata:
  resourceVersion: ""
