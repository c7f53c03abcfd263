# What --workload-context reads in a workload cluster. Budgets and Pods are
# listed only when a plan rolls one of its groups.
#
#   kubectl --context WORKLOAD apply -f deploy/workload-clusterrole.yaml
#   kubectl --context WORKLOAD create clusterrolebinding capz-doctor-workload --clusterrole capz-doctor-workload --user NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capz-doctor-workload
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
