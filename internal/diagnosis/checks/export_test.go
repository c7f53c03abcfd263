package checks

// Claimed returns the codes that the checks in the list say they report.
func Claimed() []string {
	var codes []string
	for _, c := range all {
		codes = append(codes, c.codes...)
	}
	return codes
}
