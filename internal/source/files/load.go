// Package files reads saved kubectl and az output, manifests and snapshots into a State.
//
// Every input ends as a stream of JSON values, which one walker takes apart.
// YAML is converted piece by piece, to JSON that keeps each value on its line.
package files

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

// DefaultMaxSize is the largest file that is read unless Options says otherwise.
const DefaultMaxSize = 512 << 20

// Options adjusts a load.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// MaxSize bounds each file, before and after gunzip. Zero means DefaultMaxSize.
	MaxSize int64
	// Fragments is for proposed manifests, which need not hold a CAPZ object but must hold something recognised.
	Fragments bool
}

// Load reads files, folders and "-" into one State. Its error is one line that
// names the place, the cause and what to do, or else is the context's error.
func Load(ctx context.Context, paths []string, opts Options) (*state.State, error) {
	inputs, err := findInputs(paths, opts.Stdin)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = displayName(path)
	}
	if len(names) > 3 {
		names = append(names[:2], fmt.Sprintf("%d more paths", len(names)-2))
	}
	return load(ctx, inputs, strings.Join(names, ", "), opts)
}

// LoadFS reads the whole of fsys as Load reads a folder.
func LoadFS(ctx context.Context, fsys fs.FS, opts Options) (*state.State, error) {
	inputs, err := findInFolder(fsys, func(name string) string { return name })
	if err != nil {
		return nil, err
	}
	return load(ctx, inputs, "", opts)
}

func load(ctx context.Context, inputs []input, origin string, opts Options) (*state.State, error) {
	l := &loader{
		state:   &state.State{Origin: state.OriginFiles, TimeSource: state.TimeFiles},
		maxSize: cmp.Or(opts.MaxSize, DefaultMaxSize),
		pages:   newPages(),
		text:    bufio.NewReaderSize(nil, bufferSize),
	}
	l.builder = decode.NewBuilder(l.state)
	// A read of a terminal or a pipe cannot be interrupted, so on Ctrl-C it is left behind.
	done := make(chan error, 1)
	go func() { done <- l.readAll(ctx, inputs) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	return l.result(state.Source{File: origin}, opts.Fragments)
}

// loader gathers the documents of every input.
type loader struct {
	state   *state.State
	builder *decode.Builder
	pages   *pages
	maxSize int64
	// text is the buffer that each file is read through in turn.
	text *bufio.Reader

	documents  int
	first      state.Source
	sawCAPZ    bool
	snapshot   *state.State
	snapshotAt state.Source
}

func (l *loader) readAll(ctx context.Context, inputs []input) error {
	for _, in := range inputs {
		before := l.documents
		if err := l.read(ctx, in); err != nil {
			return err
		}
		// An unrelated file, such as yesterday's report, says nothing of when the state was saved.
		if l.documents > before && in.modified.After(l.state.ObservedAt) {
			l.state.ObservedAt = in.modified.UTC()
		}
	}
	return nil
}

func (l *loader) add(doc []byte, src state.Source) (decode.Document, error) {
	parsed, err := decode.Parse(doc, src)
	if err != nil {
		return parsed, err
	}
	l.sawCAPZ = l.sawCAPZ || parsed.CAPZ
	if l.builder.Put(parsed) {
		l.documents++
		l.first = cmp.Or(l.first, src)
	}
	return parsed, nil
}

func (l *loader) addSnapshot(st *state.State, src state.Source) error {
	if l.snapshot != nil {
		return refuse(src, "this is a second snapshot, after the one in "+l.snapshotAt.File, "pass one snapshot at a time")
	}
	l.snapshot, l.snapshotAt = st, src
	return nil
}

func (l *loader) result(origin state.Source, fragments bool) (*state.State, error) {
	switch {
	case l.snapshot != nil && l.documents > 0:
		return nil, refuse(l.snapshotAt, fmt.Sprintf("a snapshot cannot be mixed with other state, such as %s:%d", l.first.File, l.first.Line),
			"pass the snapshot alone, or leave it out")
	case l.snapshot != nil:
		return l.snapshot, nil
	case fragments && l.documents == 0:
		return nil, refuse(origin, "no Cluster API or CAPZ object was found", "pass the manifests that you would apply")
	case !fragments && !l.sawCAPZ:
		return nil, refuse(origin, "no CAPZ object (AzureCluster, AzureMachinePool, ...) was found", "save the management cluster with "+kubectlCommand)
	}
	if err := l.builder.Conflict(); err != nil {
		return nil, err
	}
	l.state.Reads = l.pages.reads()
	return l.state.Sorted(), nil
}
