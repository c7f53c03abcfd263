package sourcetree

import (
	"go/ast"
	"go/token"
	"regexp"

	"github.com/blang/semver/v4"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

// slot is a place in a default image function that holds data.
type slot string

const (
	slotPublisher slot = "publisher"
	slotOffer     slot = "offer"
	slotSKU       slot = "SKU"
	slotGallery   slot = "gallery"
	slotImage     slot = "gallery image"
	slotRange     slot = "version range"
	slotTable     slot = "table"
	slotDefaultOS slot = "default OS"
)

var slotOfField = map[string]slot{
	"Publisher": slotPublisher, "Offer": slotOffer, "SKU": slotSKU, "Gallery": slotGallery, "Name": slotImage,
}

// imageData holds the expression in each slot of a function. The slots are
// found loosely, but a value is used only if the code around them has a known
// fingerprint, which fixes where each one is and what it is for.
type imageData struct {
	fn    *decl
	slots map[slot]ast.Expr
}

func findImageData(d *decl) imageData {
	data, f := imageData{fn: d, slots: map[slot]ast.Expr{}}, d.file
	ast.Inspect(d.fn, func(n ast.Node) bool {
		if f.isNoise(n) {
			return false
		}
		switch n := n.(type) {
		case *ast.KeyValueExpr:
			if field, value := keyed(n); slotOfField[field] != "" {
				data.add(slotOfField[field], value)
			}
		case *ast.CallExpr:
			if s, _ := f.symbol(n.Fun); s.name == "MustParseRange" && len(n.Args) == 1 {
				data.add(slotRange, n.Args[0])
			}
		case *ast.IndexExpr:
			if s, _ := f.symbol(n.X); s.inTree {
				data.add(slotTable, n.X)
			}
		case *ast.AssignStmt:
			if l, _ := f.local(n.Lhs[0]); n.Tok == token.ASSIGN && l.isParameter() && !f.isContext(n.Lhs[0]) {
				data.add(slotDefaultOS, n.Rhs[0])
			}
		}
		return true
	})
	return data
}

// add fills a slot, following a local to its first value. What happens to the local later is logic.
func (data imageData) add(name slot, e ast.Expr) {
	for data.slots[name] == nil {
		l, isLocal := data.fn.file.local(e)
		if !isLocal {
			data.slots[name] = e
			return
		}
		origin, _, results := l.origin()
		if results != 1 || origin.End() > e.Pos() {
			return
		}
		e = origin
	}
}

// excluded returns the expressions to leave out of the fingerprint. One that could have an effect stays in.
func (data imageData) excluded() map[ast.Node]slot {
	excluded := map[ast.Node]slot{}
	for name, e := range data.slots {
		if data.fn.file.isPure(e) {
			// Where two slots share an expression, the choice must not depend on map order.
			excluded[e] = max(excluded[e], name)
		}
	}
	return excluded
}

// images returns the default image rule of one OS. The rule is set only if all its data is.
func (s *survey) images(topic release.Topic) release.OSImages {
	rule := release.ImageRule(s.value(topic))
	if rule == "" {
		return release.OSImages{}
	}
	r := imageReader{imageData: s.imageData[topic], topic: topic}
	images := release.OSImages{Publisher: r.text(slotPublisher), Offer: r.text(slotOffer)}
	if rule == release.TableThenGallery {
		images.SKU, images.TableRange, images.Table = r.text(slotSKU), r.versionRange(), r.table()
		images.Gallery, images.GalleryImage = r.text(slotGallery), r.text(slotImage)
		if fits, _ := regexp.MatchString(s.claims[topic][0].form.GalleryImage, images.GalleryImage); !fits && images.GalleryImage != "" {
			r.unknown(slotImage, "does not go with this form of "+r.fn.name)
		}
	} else if topic == release.TopicWindowsImage {
		images.DefaultOS = r.text(slotDefaultOS)
	}
	if !r.incomplete {
		images.Rule = rule
	}
	return images
}

type imageReader struct {
	imageData
	topic      release.Topic
	incomplete bool
}

// unknown names the slot's constant or variable, if it has one.
func (r *imageReader) unknown(name slot, why string) {
	r.incomplete = true
	f := r.fn.file
	s, _ := f.symbol(r.slots[name])
	switch d := f.tree.lookup(s); {
	case d != nil:
		f.tree.unknown(r.topic, d.name, d.file.path, why)
	case s.inTree:
		f.tree.unknown(r.topic, s.name, "", whyMissing)
	default:
		f.tree.unknown(r.topic, "the "+string(name)+" in "+r.fn.name, f.path, why)
	}
}

func (r *imageReader) text(name slot) string {
	text, ok := r.fn.file.text(r.slots[name])
	if !ok {
		r.unknown(name, r.fn.file.whyNoValue(r.slots[name]))
	} else if text == "" {
		r.unknown(name, "is empty")
	}
	return text
}

func (r *imageReader) versionRange() string {
	text := r.text(slotRange)
	if text == "" {
		return ""
	}
	if _, err := semver.ParseRange(text); err != nil {
		r.unknown(slotRange, "does not parse")
		return ""
	}
	return text
}

func (r *imageReader) table() map[string]string {
	d := r.fn.file.decl(r.slots[slotTable])
	if d == nil {
		r.unknown(slotTable, whyMissing)
		return nil
	}
	entries, why := d.entries()
	if why != "" {
		r.unknown(slotTable, why)
	}
	if len(entries) == 0 {
		return nil
	}
	table := map[string]string{}
	for version, e := range entries {
		if table[version], _ = d.file.text(e); table[version] == "" {
			r.unknown(slotTable, whyNotConstant)
			return nil
		}
	}
	return table
}
