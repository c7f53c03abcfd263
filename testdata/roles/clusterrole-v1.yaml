# Everything that capz-doctor reads in a management cluster, and no Secret.
#
#   kubectl apply -f deploy/clusterrole.yaml
#   kubectl create clusterrolebinding capz-doctor --clusterrole capz-doctor --user NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capz-doctor
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinepools, machines]
    verbs: [get, list]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [get, list]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources:
      - azureclusteridentities
      - azureclusters
      - azuremachinepoolmachines
      - azuremachinepools
      - azuremachines
      - azuremachinetemplates
      - azuremanagedcontrolplanes
    verbs: [get, list]

  # The installed releases and feature gates, and whether the controllers run.
  - apiGroups: [clusterctl.cluster.x-k8s.io]
    resources: [providers]
    verbs: [get, list]
  - apiGroups: [operator.cluster.x-k8s.io]
    resources: [coreproviders, infrastructureproviders]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [capz-controller-manager]
    verbs: [get]

  # Upgrade plans only: API versions that a new Azure Service Operator drops.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [azureasomanagedclusters, azureasomanagedcontrolplanes, azureasomanagedmachinepools]
    verbs: [get, list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - fleetsmembers.containerservice.azure.com
      - managedclusters.containerservice.azure.com
      - managedclustersagentpools.containerservice.azure.com
    verbs: [get]
  - apiGroups: [containerservice.azure.com]
    resources: [fleetsmembers, managedclusters, managedclustersagentpools]
    verbs: [get, list]
