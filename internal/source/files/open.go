package files

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

const bufferSize = 64 << 10

// bounded fails once more than its limit has been read, or its context ends.
type bounded struct {
	ctx     context.Context
	reader  io.Reader
	left    int64
	tooMuch error
}

func (b *bounded) Read(p []byte) (int, error) {
	if err := b.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := b.reader.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, b.tooMuch
	}
	return n, err
}

func (l *loader) read(ctx context.Context, in input) error {
	tooLarge := tooLarge(state.Source{File: in.name}, "the file", l.maxSize)
	if in.size > l.maxSize {
		return tooLarge
	}
	file, err := in.open()
	if err != nil {
		return unreadable(in.name, err)
	}
	defer file.Close()
	bound := func(r io.Reader) io.Reader { return &bounded{ctx, r, l.maxSize, tooLarge} }

	raw := bufio.NewReader(bound(file))
	magic, err := raw.Peek(2)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return unreadable(in.name, err)
	case len(magic) == 0 && in.named:
		return refuse(state.Source{File: in.name}, "the input is empty", "check that the command that wrote it succeeded, such as "+kubectlCommand)
	}
	var content io.Reader = raw
	if bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		if content, err = gunzip(raw, file, bound); err != nil {
			return unreadable(in.name, err)
		}
	}
	text := transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	w := &walker{loader: l, input: in}
	l.text.Reset(text)
	if err := w.file(l.text); err != nil {
		return unreadable(in.name, err)
	}
	return nil
}

// gunzip inflates the input once only to measure it, so that a bomb is refused before any of it is parsed.
func gunzip(raw, file io.Reader, bound func(io.Reader) io.Reader) (io.Reader, error) {
	var again io.Reader
	seeker, rewinds := file.(io.Seeker)
	if rewinds {
		_, err := seeker.Seek(0, io.SeekStart)
		rewinds = err == nil
	}
	if rewinds {
		raw, again = file, file
	} else {
		kept := new(bytes.Buffer)
		raw, again = io.TeeReader(raw, kept), kept
	}
	inflated, err := gzip.NewReader(raw)
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, bound(inflated)); err != nil {
		return nil, err
	}
	if rewinds {
		if _, err := seeker.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
	}
	return bound(inflated), inflated.Reset(again)
}

const (
	// bytesPerValue scales the document limit to a count of values, each of which takes far more room once parsed.
	bytesPerValue = 32
	// itemsPerDocument is several times the conditions, owners and statuses that a real document has.
	itemsPerDocument = 32
)

// tooDense reports whether a document that would be decoded has too many values. Commas are a cheap upper bound.
func (l *loader) tooDense(o *object) bool {
	_, known := state.KindOf(o.header.APIVersion, o.header.Kind)
	decoded := known || o.header.Kind == ""
	return decoded && int64(bytes.Count(o.text, []byte(","))) > l.documentLimit()/(4*bytesPerValue)
}

// countNodes bounds the values that start in a line of YAML.
func countNodes(line []byte) int {
	nodes := 1
	for _, mark := range []string{",", "- ", "-\n", "-\r", "[", "{"} {
		nodes += bytes.Count(line, []byte(mark))
	}
	return nodes
}

// documentLimit bounds what must be in memory at once: one object, or one item of a list.
func (l *loader) documentLimit() int64 { return max(l.maxSize, DefaultMaxSize) / 32 }
