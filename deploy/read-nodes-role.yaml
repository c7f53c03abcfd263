# Only for --read-nodes, which reaches each workload cluster through its
# <cluster>-kubeconfig Secret. That Secret makes its reader an administrator of
# the workload cluster. --workload-context needs no Secret, only a context that
# may list nodes.
#
# Name your clusters' Secrets below. Then, in each namespace that has clusters:
#
#   kubectl apply -n NAMESPACE -f deploy/read-nodes-role.yaml
#   kubectl create rolebinding capz-doctor-read-nodes -n NAMESPACE --role capz-doctor-read-nodes --user NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capz-doctor-read-nodes
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [my-cluster-kubeconfig]
    verbs: [get]
