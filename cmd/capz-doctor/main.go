// Command capz-doctor inspects Cluster API Provider Azure fleets and plans their upgrades. It only reads.
package main

import (
	"os"

	"github.com/capz-doctor/capz-doctor/internal/cli"
)

func main() { os.Exit(cli.Main()) }
