package files_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/source/files"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFolder(t *testing.T) {
	folder := map[string]string{
		// clusterctl move writes JSON into files named .yaml.
		"AzureMachinePool_default_p.yaml": poolJSON,
		"Secret_default_p.yaml":           `{"apiVersion":"v1","kind":"Secret","data":{"value":"x"}}`,
		"deep/er/pool.YML.gz":             gzipped(mpYAML),
		"report.json":                     `{"apiVersion":"capz-doctor/v1","kind":"Report","items":[` + strings.Replace(poolJSON, `"p"`, `"q"`, 1) + `]}`,
		"waivers.yaml":                    "apiVersion: capz-doctor/v1\nkind: Waivers\n",
		"shopping.yaml":                   "items:\n- milk\n",
		"values.yaml":                     "? [a, b]\n: !Ref c\nkind: 3\nimage: ${IMAGE}\n",
		"count.json":                      "3",
		"empty.json":                      "",
		"notes.txt":                       "{ not read",
		"._pool.yaml":                     "\x00\x05",
		".git/x.json":                     "{ not read",
	}
	st, err := loadFolder(t, folder)
	if err != nil {
		t.Fatal(err)
	}
	if k := st.Kubernetes; len(k.AzureMachinePools) != 1 || len(k.MachinePools) != 1 || k.MachinePools[0].Source != (state.Source{File: "deep/er/pool.YML.gz", Line: 1}) {
		t.Errorf("got %+v", k)
	}
	folder["deep/broken.json"] = `{"a":`
	_, err = loadFolder(t, folder)
	wantRefusal(t, err, "deep/broken.json:1:", "truncated")
}

func TestInputNeedsACAPZObject(t *testing.T) {
	_, err := loadFolder(t, map[string]string{"a.yaml": mpYAML, "vmss.json": captured("vmss.json")})
	wantRefusal(t, err, "no CAPZ object", "kubectl get")
	if len(mustLoadText(t, mpYAML).Kubernetes.MachinePools) != 1 {
		t.Error("a fragment needs none")
	}
}

func TestMissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing.yaml")
	_, err := files.Load(t.Context(), []string{path}, files.Options{})
	wantRefusal(t, err, path+": ", "check the path")
}

func TestTimeIsThatOfTheNewestFileWithState(t *testing.T) {
	dir := t.TempDir()
	newest := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	for i, text := range []string{poolYAML, mpYAML, "unrelated: true"} {
		at := newest.Add(time.Duration(i-1) * time.Hour)
		must(0, os.Chtimes(write(t, dir, fmt.Sprint(i, ".yaml"), text), at, at))
	}
	st := must(files.Load(t.Context(), []string{dir}, files.Options{}))
	if st.ObservedAt != newest || st.Origin != state.OriginFiles || st.TimeSource != state.TimeFiles || st.FromSnapshot {
		t.Errorf("got %+v", st)
	}
	if at := mustLoadText(t, poolYAML).ObservedAt; !at.IsZero() {
		t.Errorf("stdin has the time %v", at)
	}
}

func TestAFileNamedTwiceIsReadOnce(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "snapshot.json", snapshotJSON)
	if st, err := files.Load(t.Context(), []string{path, dir, path}, files.Options{}); err != nil || !st.FromSnapshot {
		t.Errorf("got %+v, %v", st, err)
	}
}

func TestAPipeThatTrickles(t *testing.T) {
	text := "$ az\n" + captured("vmss.json") + "$ kubectl\n" + poolYAML
	for _, input := range []string{text, gzipped(text)} {
		got := must(files.Load(t.Context(), []string{"-"}, files.Options{Stdin: iotest.OneByteReader(strings.NewReader(input))}))
		if diff := diffStates(mustLoadText(t, text), got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAFailedReadIsNotTheEndOfTheInput(t *testing.T) {
	padding := strings.Repeat("\n", 5000)
	for _, text := range []string{"", poolYAML, poolJSON, poolYAML + padding, poolJSON + padding, "[" + poolJSON + padding} {
		stdin := io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("the disk is gone")))
		_, err := files.Load(t.Context(), []string{"-"}, files.Options{Stdin: stdin})
		wantRefusal(t, err, "stdin: the disk is gone")
	}
}

func TestCancellingEndsABlockedRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() {
		must(io.WriteString(feed, poolYAML))
		cancel()
	}()
	if _, err := files.Load(ctx, []string{"-"}, files.Options{Stdin: stdin}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
