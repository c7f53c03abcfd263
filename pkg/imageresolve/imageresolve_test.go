package imageresolve_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/capz-doctor/capz-doctor/pkg/imageresolve"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func TestAgreesWithCAPZ(t *testing.T) {
	var listing map[string][]string
	content, err := os.ReadFile(testfleet.Path("conformance", "marketplace-catalog.json"))
	if err := errors.Join(err, json.Unmarshal(content, &listing)); err != nil {
		t.Fatal(err)
	}
	lines := testfleet.Lines[struct {
		CAPZ, OSType, KubernetesVersion, Runtime, WindowsServerVersion string
		ImageReference                                                 report.Image
		Error                                                          any
		VersionFromCatalog                                             bool
	}](t, "default-images.jsonl")
	if len(lines) != 1310 {
		t.Fatalf("read %d lines", len(lines))
	}
	for _, line := range lines {
		options := imageresolve.Options{
			CAPZ: line.CAPZ, KubernetesVersion: line.KubernetesVersion, Windows: line.OSType == "Windows",
			Runtime: line.Runtime, WindowsServerVersion: line.WindowsServerVersion,
		}
		if line.Error == nil {
			offline, err := imageresolve.Resolve(options)
			if err != nil || offline.NeedsListing != line.VersionFromCatalog {
				t.Errorf("%+v without a listing: got %+v, %v", line, offline, err)
			}
		}
		options.Listing = func(_, _, sku string) ([]string, error) {
			if versions, ok := listing[sku]; ok {
				return versions, nil
			}
			return listing["*"], nil
		}
		got, err := imageresolve.Resolve(options)
		if (err != nil) != (line.Error != nil) || got.Image != line.ImageReference {
			t.Errorf("%+v: got %+v, %v", line, got, err)
		}
	}
}

func TestUnknownReleaseIsNotGuessed(t *testing.T) {
	_, err := imageresolve.Resolve(imageresolve.Options{CAPZ: "v1.29.0", KubernetesVersion: "v1.31.1"})
	if !errors.Is(err, imageresolve.ErrUnknownRelease) {
		t.Fatalf("got %v", err)
	}
}

func ExampleResolve() {
	result, err := imageresolve.Resolve(imageresolve.Options{CAPZ: "v1.18.0", KubernetesVersion: "v1.30.3"})
	fmt.Println(result.Image, err)
	// Output: cncf-upstream:capi:ubuntu-2204-gen1:130.3.20240717 <nil>
}
