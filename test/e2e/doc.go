// Package e2e runs the built binary against a real kube-apiserver and the ARM
// simulator. Its tests need the build tag e2e: run them with make e2e.
package e2e
