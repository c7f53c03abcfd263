apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: shop-control-plane-4kd9x
    creationTimestamp: '2026-11-02T09:00:00Z'
  spec:
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-4kd9x
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Node
  metadata:
    name: shop-control-plane-8wz2m
    creationTimestamp: '2026-11-02T09:00:00Z'
  spec:
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-8wz2m
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Node
  metadata:
    name: shop-control-plane-q5t7c
    creationTimestamp: '2026-11-02T09:00:00Z'
  spec:
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-control-plane-q5t7c
  status:
    conditions:
    - type: Ready
      status: Unknown
      lastTransitionTime: '2026-12-25T12:03:00Z'
      reason: NodeStatusUnknown
      message: Kubelet stopped posting node status.
- apiVersion: v1
  kind: Node
  metadata:
    name: shop-workers-x7k2p-2hf6b
    creationTimestamp: '2026-11-02T09:00:00Z'
  spec:
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-workers-x7k2p-2hf6b
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Node
  metadata:
    name: shop-workers-x7k2p-9rn4v
    creationTimestamp: '2026-11-02T09:00:00Z'
  spec:
    providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop-rg/providers/Microsoft.Compute/virtualMachines/shop-workers-x7k2p-9rn4v
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-11-02T09:00:00Z'
      reason: KubeletReady
