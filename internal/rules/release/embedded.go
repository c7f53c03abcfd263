package release

import (
	"bytes"
	_ "embed" // for releases.json
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
)

//go:embed releases.json
var embedded []byte

// Embedded returns the releases that this binary knows. Each call returns a
// fresh value, and no two releases in it share a map.
func Embedded() Catalogue {
	catalogue, err := Decode(embedded)
	if err != nil {
		panic("the embedded releases.json is broken: " + err.Error())
	}
	return catalogue
}

// entry is a release as stored. A part that is left out is that of the entry
// before it, so that a new release's diff shows only what it changes. A part
// that is present replaces the earlier one whole. Date and RestsOn are the entry's own.
type entry struct {
	Version      string             `json:"version"`
	Date         string             `json:"date,omitempty"`
	RestsOn      string             `json:"restsOn,omitempty"`
	ClusterAPI   *string            `json:"clusterAPI,omitempty"`
	ASO          *string            `json:"aso,omitempty"`
	CoreAPI      *string            `json:"coreAPI,omitempty"`
	Linux        *OSImages          `json:"linux,omitempty"`
	LinuxTable   *map[string]string `json:"linuxTable,omitempty"`
	Windows      *OSImages          `json:"windows,omitempty"`
	WindowsTable *map[string]string `json:"windowsTable,omitempty"`
	Strategy     *Strategy          `json:"strategy,omitempty"`
	Gates        *map[string]Gate   `json:"gates,omitempty"`
	Behaviour    *Behaviour         `json:"behaviour,omitempty"`
}

// Decode reads the stored form of a catalogue.
func Decode(data []byte) (Catalogue, error) {
	var entries []entry
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&entries); err != nil {
		return Catalogue{}, err
	}
	if len(entries) == 0 {
		return Catalogue{}, errors.New("it holds no release")
	}
	releases := make([]Release, len(entries))
	var last Release
	for i, e := range entries {
		if _, err := Parse(e.Version); err != nil {
			return Catalogue{}, err
		}
		if i > 0 && !Before(last.Version, e.Version) {
			return Catalogue{}, fmt.Errorf("%s is listed after %s", e.Version, last.Version)
		}
		last = e.after(last)
		releases[i] = last
	}
	return Catalogue{Releases: releases}, nil
}

// Encode returns the stored form of a catalogue.
func Encode(c Catalogue) ([]byte, error) {
	entries := make([]entry, len(c.Releases))
	var last Release
	for i, r := range c.Releases {
		entries[i] = entry{
			Version:      r.Version,
			Date:         r.Date,
			RestsOn:      r.RestsOn,
			ClusterAPI:   ifChanged(last.ClusterAPI, r.ClusterAPI),
			ASO:          ifChanged(last.ASO, r.ASO),
			CoreAPI:      ifChanged(last.CoreAPI, r.CoreAPI),
			Linux:        ifChanged(withTable(last.Images.Linux, nil), withTable(r.Images.Linux, nil)),
			LinuxTable:   mapIfChanged(last.Images.Linux.Table, r.Images.Linux.Table),
			Windows:      ifChanged(withTable(last.Images.Windows, nil), withTable(r.Images.Windows, nil)),
			WindowsTable: mapIfChanged(last.Images.Windows.Table, r.Images.Windows.Table),
			Strategy:     ifChanged(last.Strategy, r.Strategy),
			Gates:        mapIfChanged(last.Gates, r.Gates),
			Behaviour:    ifChanged(last.Behaviour, r.Behaviour),
		}
		last = r
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // version ranges hold < and >
	encoder.SetIndent("", "  ")
	err := encoder.Encode(entries)
	return out.Bytes(), err
}

func (e entry) after(last Release) Release {
	return Release{
		Version:    e.Version,
		Date:       e.Date,
		RestsOn:    e.RestsOn,
		ClusterAPI: valueOr(e.ClusterAPI, last.ClusterAPI),
		ASO:        valueOr(e.ASO, last.ASO),
		CoreAPI:    valueOr(e.CoreAPI, last.CoreAPI),
		Images: Images{
			Linux:   withTable(valueOr(e.Linux, last.Images.Linux), copyOr(e.LinuxTable, last.Images.Linux.Table)),
			Windows: withTable(valueOr(e.Windows, last.Images.Windows), copyOr(e.WindowsTable, last.Images.Windows.Table)),
		},
		Strategy:  valueOr(e.Strategy, last.Strategy),
		Gates:     copyOr(e.Gates, last.Gates),
		Behaviour: valueOr(e.Behaviour, last.Behaviour),
	}
}

func withTable(images OSImages, table map[string]string) OSImages {
	images.Table = table
	return images
}

func valueOr[T any](stored *T, last T) T {
	if stored == nil {
		return last
	}
	return *stored
}

func copyOr[V any](stored *map[string]V, last map[string]V) map[string]V {
	if m := valueOr(stored, last); len(m) > 0 {
		return maps.Clone(m)
	}
	return nil
}

func ifChanged[T any](last, now T) *T {
	if reflect.DeepEqual(last, now) {
		return nil
	}
	return &now
}

// mapIfChanged stores an emptied map as {}, since null would read as left out.
func mapIfChanged[V comparable](last, now map[string]V) *map[string]V {
	if maps.Equal(last, now) {
		return nil
	}
	if now == nil {
		now = map[string]V{}
	}
	return &now
}
