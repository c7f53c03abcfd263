// Package save writes a file whole or not at all.
package save

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// File replaces the file at path, or the one that it links to. If it fails, the previous file is left whole.
func File(path string, mode fs.FileMode, write func(io.Writer) error) error {
	err := replace(path, mode, write)
	if err == nil {
		return nil
	}
	// The temporary file's name would only confuse.
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// replace is not atomic.WriteFile, which cannot be told the mode.
func replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	// A rename would put a file in the place of a device or a pipe.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	} else if err == nil {
		mode &= info.Mode().Perm()
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".capz-doctor-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(write(temp), temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(temp.Name(), path)
}
