package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"
)

// packedAt is fixed, so that the same source gives the same checksums.
var packedAt = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// archive is the download for one platform.
type archive struct {
	OS, Arch     string
	Name, Binary string
	SHA256       string
}

// member is a file in an archive.
type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func newArchive(version, target string) archive {
	system, arch, _ := strings.Cut(target, "/")
	stem := strings.Join([]string{program, version, system, arch}, "_")
	if system == "windows" {
		return archive{OS: system, Arch: arch, Name: stem + ".zip", Binary: program + ".exe"}
	}
	return archive{OS: system, Arch: arch, Name: stem + ".tar.gz", Binary: program}
}

func (a archive) pack(members []member) ([]byte, error) {
	write := writeTarball
	if strings.HasSuffix(a.Name, ".zip") {
		write = writeZip
	}
	var out bytes.Buffer
	err := write(&out, members)
	return out.Bytes(), err
}

func writeTarball(out io.Writer, members []member) error {
	compressed := gzip.NewWriter(out)
	w := tar.NewWriter(compressed)
	for _, m := range members {
		if err := w.WriteHeader(&tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: packedAt}); err != nil {
			return err
		}
		if _, err := w.Write(m.content); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), compressed.Close())
}

func writeZip(out io.Writer, members []member) error {
	w := zip.NewWriter(out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: packedAt}
		header.SetMode(m.mode)
		file, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.content); err != nil {
			return err
		}
	}
	return w.Close()
}
