package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

// transcoder reads YAML as JSON with the same line numbers, converting a few pieces ahead in parallel.
type transcoder struct {
	splitter splitter
	// ended is the splitter's error or io.EOF. It is returned once the queue is empty.
	ended  error
	queue  []queued
	queued int

	// anchors are those of the earlier pieces of the current document.
	anchors map[string]*yaml.Node
	// credit is how much more JSON the YAML read so far may expand to.
	credit int
	line   int
	ready  []byte
	err    error
}

type queued struct {
	piece  *piece
	result chan conversion
}

func newTranscoder(text *bufio.Reader, start state.Source, limit int64) *transcoder {
	before := state.Source{File: start.File, Line: start.Line - 1}
	return &transcoder{splitter: splitter{text: text, source: before, limit: limit}, line: start.Line, credit: aliasAllowance}
}

func (t *transcoder) Read(p []byte) (int, error) {
	for len(t.ready) == 0 {
		if t.err != nil {
			return 0, t.err
		}
		t.err = t.advance()
	}
	n := copy(p, t.ready)
	t.ready = t.ready[n:]
	return n, nil
}

func (t *transcoder) advance() error {
	ahead := 2 * min(runtime.GOMAXPROCS(0), 4)
	for t.ended == nil && len(t.queue) < ahead && t.queued < ahead*2*pieceSize {
		var p *piece
		if p, t.ended = t.splitter.next(); t.ended == nil {
			result := make(chan conversion, 1)
			go func() { result <- convert(p, nil) }()
			t.queue, t.queued = append(t.queue, queued{p, result}), t.queued+len(p.text)
		}
	}
	if len(t.queue) == 0 {
		return t.ended
	}
	p, done := t.queue[0].piece, <-t.queue[0].result
	t.queue, t.queued = t.queue[1:], t.queued-len(p.text)

	if !p.continued {
		t.anchors = map[string]*yaml.Node{}
	}
	if done.err != nil && len(t.anchors) > 0 {
		done = convert(p, t.anchors)
	}
	if done.err != nil {
		return done.err
	}
	maps.Copy(t.anchors, done.anchors)
	if t.credit += aliasFactor*len(p.text) - done.cost; t.credit < 0 {
		return aliasExplosion(p.source)
	}
	t.ready = append(appendLines(nil, p.source.Line-t.line), done.json...)
	t.line = max(t.line, p.source.Line) + newlines(done.json)
	return nil
}

type conversion struct {
	json    []byte
	anchors map[string]*yaml.Node
	cost    int
	err     error
}

var aliasName = regexp.MustCompile(`\*([\w-]+)`)

// convert parses a piece. A continued one gets a lead that makes it a document:
// the list's key, and a first item that declares the earlier anchors that it may use.
func convert(p *piece, earlier map[string]*yaml.Node) conversion {
	var lead string
	if p.continued {
		var names []string
		if earlier != nil {
			for _, match := range aliasName.FindAllSubmatch(p.text, -1) {
				if earlier[string(match[1])] != nil {
					names = append(names, "&"+string(match[1])+" ~")
				}
			}
		}
		if p.key != "" {
			lead = p.key + ":\n"
		}
		lead += strings.Repeat(" ", p.indent) + "- [" + strings.Join(names, ", ") + "]\n"
	}
	e := newEmitter(p, p.source.Line-1-strings.Count(lead, "\n"))
	dec := yaml.NewDecoder(io.MultiReader(strings.NewReader(lead), bytes.NewReader(p.text)))
	for {
		var doc yaml.Node
		if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
			return conversion{json: e.out, anchors: e.anchors, cost: e.cost()}
		} else if err != nil {
			return conversion{err: invalidYAML(p, e.shift, err)}
		}
		if err := e.document(doc.Content[0], earlier); err != nil {
			return conversion{err: err}
		}
	}
}

var (
	yamlError    = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	templateLine = regexp.MustCompile(`(?m)^(\{\{|\$\{)|^ *\{\{-? *(if|range|with|end|include|define|toYaml)\b|^[ -]*[\w./-]+: +\{\{|[\[,] *\$\{`)
)

func invalidYAML(p *piece, shift int, err error) error {
	src, problem := p.source, err.Error()
	if match := yamlError.FindStringSubmatch(problem); match != nil {
		problem = match[2]
		if line, err := strconv.Atoi(match[1]); err == nil {
			src.Line = min(max(line+shift, p.source.Line), p.lastLine)
		}
	}
	if strings.HasPrefix(problem, "unknown anchor") {
		// The library quotes the name, which may be a password that starts with a star.
		problem = "a value starts with *, and names no anchor"
	}
	if strings.Contains(problem, "max depth") {
		return tooDeep(src)
	}
	if p.cutShort {
		src.Line = p.lastLine
		return truncatedList(src)
	}
	if at := templateLine.FindIndex(p.text); at != nil {
		src.Line = p.source.Line + newlines(p.text[:at[0]])
		return refuse(src, "this is an unrendered template", decode.RenderFirst)
	}
	return refuse(src, "this is not valid YAML or JSON: "+problem, "correct it, or "+saveAgain)
}
