package state

// ConnectionFlag is one of kubectl's flags, such as --server or --as, with which the management cluster was read.
type ConnectionFlag struct {
	Name, Value string
	// Secret is true where the value is a credential, and so was not kept.
	Secret bool
}
