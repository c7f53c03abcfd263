package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// pieceSize is how much of a long list is parsed at once.
const pieceSize = 32 << 10

// piece is a YAML document, or a run of whole items from a long list with what comes before or after them.
type piece struct {
	text     []byte
	source   state.Source
	lastLine int

	// key is the list's member in the root mapping, or empty if the root is the list. indent is that of its dashes.
	key    string
	indent int
	// continued is true if the list began in an earlier piece, and open if it goes on in a later one.
	continued, open bool
	// cutShort is true if the document is a Kubernetes list that ends here without its kind.
	cutShort bool
}

// shape is what the first-column lines have shown of the current document.
type shape struct {
	started           bool
	firstKey          string
	hasItems, hasKind bool
	// inList is true from the list's key to the next key. indent is -1 until the first dash.
	inList bool
	key    string
	indent int
}

// splitter cuts a YAML stream into pieces by its lines alone. YAML allows that:
// a document marker, a root key and an item's dash are known by their column.
type splitter struct {
	text  *bufio.Reader
	limit int64
	// line is the line that was read last, and source its place. It is pending if no piece holds it yet.
	line    []byte
	source  state.Source
	pending bool

	shape     shape
	continued bool
}

// next returns the next piece, or io.EOF.
func (s *splitter) next() (*piece, error) {
	var p *piece
	var nodes int64
	for {
		if err := s.readLine(); err != nil {
			if p != nil && errors.Is(err, io.EOF) {
				return s.endDocument(p), nil
			}
			return nil, err
		}
		if p == nil {
			p = &piece{source: s.source, continued: s.continued, key: s.shape.key, indent: s.shape.indent}
		}
		line := s.line
		switch skip, err := isTerminalLine(line, s.source); {
		case err != nil:
			return nil, err
		case skip, s.isEmptyListing(), line[0] == '%' && !s.shape.started:
			line = []byte("\n")
		case isMarker(line, "..."):
			return s.endDocument(p), nil
		case s.shape.started && (isMarker(line, "---") || s.startsAnotherDump()):
			s.pending = true
			return s.endDocument(p), nil
		case s.startsItem() && len(p.text) >= pieceSize && (!p.continued || p.key == s.shape.key):
			p.key, p.indent, p.open = s.shape.key, s.shape.indent, true
			s.pending, s.continued = true, true
			return p, nil
		case isMarker(line, "---") && isBlank(line[3:]):
			line = []byte("\n")
		default:
			s.observe()
		}
		p.text, p.lastLine = append(p.text, line...), s.source.Line
		if int64(len(p.text)) > s.limit {
			return nil, tooLarge(p.source, "one document", s.limit)
		}
		if nodes += int64(countNodes(line)); nodes > s.limit/bytesPerValue {
			return nil, tooManyValues(p.source)
		}
	}
}

func (s *splitter) endDocument(p *piece) *piece {
	p.cutShort = s.shape.firstKey == "apiVersion" && s.shape.hasItems && !s.shape.hasKind
	s.shape, s.continued = shape{}, false
	return p
}

func (s *splitter) readLine() error {
	if s.pending {
		s.pending = false
		return nil
	}
	s.line = s.line[:0]
	s.source.Line++
	for {
		part, err := s.text.ReadSlice('\n')
		s.line = append(s.line, part...)
		switch {
		case int64(len(s.line)) > s.limit:
			return tooLarge(s.source, "one line", s.limit)
		case errors.Is(err, io.EOF) && len(s.line) > 0:
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// observe updates the shape with the current line.
func (s *splitter) observe() {
	shape := &s.shape
	content := bytes.TrimLeft(s.line, " ")
	if isBlank(content) {
		return
	}
	column, dash := len(s.line)-len(content), isMarker(content, "-")
	switch {
	case dash && (!shape.started || shape.inList && shape.indent < 0):
		shape.inList, shape.indent = true, column
	case column == 0 && !dash:
		key, rest, isKey := bytes.Cut(content, []byte(":"))
		if !shape.started {
			shape.firstKey = string(key)
		}
		shape.hasItems = shape.hasItems || string(key) == "items"
		shape.hasKind = shape.hasKind || isKey && string(key) == "kind"
		// Only a document's first list is split.
		shape.inList = shape.key == "" && (string(key) == "items" || string(key) == "value") && isBlank(rest)
		if shape.inList {
			shape.key, shape.indent = string(key), -1
		}
	case shape.indent < 0:
		shape.inList = false
	}
	shape.started = true
}

// startsItem reports whether the line begins an item after the first.
func (s *splitter) startsItem() bool {
	indent := s.shape.indent
	return s.shape.inList && indent >= 0 && len(s.line) > indent && isMarker(s.line[indent:], "-") && len(bytes.TrimLeft(s.line[:indent], " ")) == 0
}

// startsAnotherDump recognises `kubectl get -o yaml >> FILE`, which writes no marker between lists.
func (s *splitter) startsAnotherDump() bool {
	return s.shape.hasItems && s.shape.firstKey == "apiVersion" && bytes.HasPrefix(s.line, []byte("apiVersion:"))
}

// isEmptyListing recognises what `az -o yaml >> FILE` adds for a scale set with no instances.
func (s *splitter) isEmptyListing() bool {
	return s.shape.firstKey == "" && isMarker(s.line, "[]") && isBlank(s.line[2:])
}

func isMarker(line []byte, marker string) bool {
	if len(line) < len(marker) || string(line[:len(marker)]) != marker {
		return false
	}
	return len(line) == len(marker) || line[len(marker)] <= ' '
}

func isBlank(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) == 0 || text[0] == '#'
}
