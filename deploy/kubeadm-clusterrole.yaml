# Only for plans. KubeadmConfigs show which control-plane machines are already
# outdated, but they and their templates can hold join tokens, files and
# passwords. capz-doctor keeps only digests of them. Without this role it
# compares a change with the KubeadmControlPlane's own spec.
#
#   kubectl apply -f deploy/kubeadm-clusterrole.yaml
#   kubectl create clusterrolebinding capz-doctor-kubeadm --clusterrole capz-doctor-kubeadm --user NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capz-doctor-kubeadm
rules:
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [kubeadmconfigs, kubeadmconfigtemplates]
    verbs: [list]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanetemplates]
    verbs: [list]
