package inspect_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/capz-doctor/capz-doctor/pkg/inspect"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func ExampleRun() {
	now := time.Date(2026, time.December, 25, 12, 27, 43, 0, time.UTC)
	observed, err := snapshot.Load(context.Background(), []string{"../../testdata/captures/operation-stuck-v1.17.2"}, snapshot.Options{Now: now})
	if err != nil {
		log.Fatal(err)
	}
	r, err := inspect.Run(observed, inspect.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range r.Findings {
		if f.Severity == report.Error && f.CausedBy == "" {
			fmt.Println(f.Pool, f.Code)
		}
	}
	// Output: workers operation-stuck
}
