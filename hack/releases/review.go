package main

import (
	"fmt"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
)

const howToRecord = `Read each diff. If the function still does what this tool models, add its entry
under its name in internal/rules/sourcetree/fingerprints.json, with a note, and with a
"means" for each topic that it decides. If it does not, model the new behaviour
first. Then run this again. See docs/adding-a-release.md.`

// review lists what keeps the releases from being fully known, each thing at
// the first tag that has it. It returns "" if there is nothing.
func review(c repository, readings []sourcetree.Reading) string {
	var out strings.Builder
	seen := map[string]bool{}
	isNew := func(key string) bool {
		was := seen[key]
		seen[key] = true
		return !was
	}
	anyUnrecorded := false
	for i, reading := range readings {
		version := reading.Release.Version
		for _, u := range reading.Unrecorded {
			anyUnrecorded = true
			if !isNew(u.Function + u.Hash) {
				continue
			}
			command := fmt.Sprintf("show %s:%s", version, u.File)
			if i > 0 {
				command = fmt.Sprintf("diff %s %s -- %s", readings[i-1].Release.Version, version, u.File)
			}
			fmt.Fprintf(&out, "%s: %s has the unknown fingerprint %s\n", version, u.Function, u.Hash)
			fmt.Fprintf(&out, "  topics: %s\n  review: git -C %q %s\n", describe(u.Topics), c, command)
			fmt.Fprintf(&out, "  entry:  {\"hash\": %q, \"since\": %q}\n", u.Hash, version)
		}
		for _, d := range reading.Release.Drift {
			if d.Why != sourcetree.Changed && isNew(d.Name+d.Why) {
				fmt.Fprintf(&out, "%s: %s %s\n", version, d.Name, d.Why)
			}
		}
	}
	if anyUnrecorded {
		out.WriteString("\n" + howToRecord)
	}
	return strings.TrimSpace(out.String())
}

func describe(topics []release.Topic) string {
	var list []string
	for _, topic := range topics {
		text := string(topic)
		if choices := sourcetree.Choices(topic); len(choices) > 0 {
			text += " (" + strings.Join(choices, " | ") + ")"
		}
		list = append(list, text)
	}
	return strings.Join(list, ", ")
}
