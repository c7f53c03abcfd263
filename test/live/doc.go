// Package live tests what a live run concludes when reads fail, against a fake
// Kubernetes API and the ARM simulator, both on loopback.
package live
