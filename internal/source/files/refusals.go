package files

import (
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
	"github.com/capz-doctor/capz-doctor/internal/state/stored"
)

const (
	maxDepth = 200

	kubectlCommand = "`kubectl get cluster-api -A -o yaml`"
	saveAgain      = "save it again with " + kubectlCommand + " or `az ... -o json`"
)

func refuse(src state.Source, cause, advice string) error {
	return &decode.Error{Source: src, Cause: cause, Advice: advice}
}

// unreadable words a failure of the file itself, and passes on an error that is worded already.
func unreadable(name string, err error) error {
	if worded, ok := errors.AsType[*decode.Error](err); ok {
		return worded
	}
	src := state.Source{File: name}
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return refuse(src, "the gzip data is cut short or damaged", "copy or save the file again")
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return refuse(src, err.Error(), "check the path and its permissions")
}

func tooLarge(src state.Source, what string, limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return refuse(src, what+" is larger than "+size, "save less at a time, or raise --max-input-size")
}

func tooManyValues(src state.Source) error {
	return refuse(src, "one document holds too many values", "save less at a time, or raise --max-input-size")
}

func tooDeep(src state.Source) error {
	return refuse(src, fmt.Sprintf("the nesting is deeper than %d levels", maxDepth), saveAgain)
}

func truncatedList(src state.Source) error {
	return refuse(src, "the dump is truncated: its items end here with no closing `kind: List`", "save it again with "+kubectlCommand)
}

func badSnapshot(src state.Source, err error) error {
	if errors.Is(err, stored.ErrNewer) {
		return refuse(src, err.Error(), "upgrade capz-doctor")
	}
	return refuse(src, err.Error(), "copy it again, or take another with `capz-doctor snapshot --output-file FILE`")
}
