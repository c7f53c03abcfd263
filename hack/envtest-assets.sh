#!/bin/sh
# Prints a folder that holds kube-apiserver, etcd and kubectl, and installs them
# under .cache/ first if KUBEBUILDER_ASSETS names none.
set -eu

kubernetes=1.34.3
etcd=3.4.16
setup_envtest=v0.25.3

complete() {
	[ -x "$1/kube-apiserver" ] && [ -x "$1/etcd" ] && [ -x "$1/kubectl" ]
}

cache=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)/.cache
conda=$cache/kubernetes-$kubernetes-etcd-$etcd

if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
	assets=$KUBEBUILDER_ASSETS
elif complete "$conda/bin"; then
	assets=$conda/bin
elif command -v micromamba >/dev/null 2>&1; then
	micromamba create --yes --quiet --prefix "$conda" -c conda-forge \
		"kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" "etcd=$etcd" >&2
	assets=$conda/bin
else
	# setup-envtest does not publish every patch release.
	assets=$(go run "sigs.k8s.io/controller-runtime/tools/setup-envtest@$setup_envtest" \
		use "${kubernetes%.*}.x" --bin-dir "$cache/envtest" -p path)
fi

if ! complete "$assets"; then
	echo "$assets lacks kube-apiserver, etcd or kubectl: set KUBEBUILDER_ASSETS to a folder with all three" >&2
	exit 1
fi
printf '%s\n' "$assets"
