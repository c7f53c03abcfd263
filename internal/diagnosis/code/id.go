package code

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// FindingID returns the ID of a finding with that code. about holds what tells it from the others, and nothing that changes as it ages.
func FindingID(code string, about ...string) string {
	sum := sha256.Sum256([]byte(code + "\x00" + strings.Join(about, "\x00")))
	return hex.EncodeToString(sum[:8])
}
