package checks_test

import (
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/output/gate"
	"github.com/capz-doctor/capz-doctor/internal/output/render"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func TestTableOfFindings(t *testing.T) {
	manyWaiting := func(w *world) {
		w.operation("InProgress", 40)
		w.azure(w.grow(40), "creating", "starting", 40)
		w.noNode(3)
		w.untrack(3)
		w.fail(1)
		for range 200 {
			n := w.grow(40)
			w.taint(n)
			w.untrack(n)
		}
	}
	for name, c := range map[string]struct {
		change      func(*world)
		focus       string
		most        int
		want, never string
	}{
		"one cause, 200 waiting": {manyWaiting, "", 75, "so instance-behind-operation: 201 instances", "instance-untracked"},
		"200 alike": {func(w *world) {
			for range 200 {
				n := w.grow(40)
				w.members[n].machine.Metadata.Name += strings.Repeat("-long", 9)
				w.fail(n)
				w.notReady(n, 5)
			}
		}, "", 60, "instance-failed: 200 instances", "-long Failed"},
		"a node's name":  {func(w *world) { w.mark(1) }, "general000001", 35, "general000001 Ready  <-", "windows-workers"},
		"short of nodes": {func(w *world) { *w.mp.Spec.Replicas = 9 }, "", 15, "SHORT  default/general  pool  3/9", "ERROR"},
		"frozen": {func(w *world) {
			w.freeze()
			w.oldImage(1)
			w.untrack(w.grow(60))
		}, "", 40, "so roll-stalled", "\n  roll-stalled"},
	} {
		t.Run(name, func(t *testing.T) {
			eachShape(t, func(t *testing.T, w *world) {
				c.change(w)
				r := testfleet.Analyse(t, w.State, analysis.Request{Command: "inspect", Inspect: &analysis.Inspect{Name: c.focus}})
				gate.Apply(r, gate.Policy{})
				var out strings.Builder
				if err := render.Write(&out, r, render.Table, render.Terminal{}); err != nil {
					t.Fatal(err)
				}
				text := out.String()
				if t.Log("\n" + text); !strings.Contains(text, c.want) || strings.Contains(text, c.never) || strings.Count(text, "\n") > c.most {
					t.Errorf("want %q, no %q, and at most %d lines", c.want, c.never, c.most)
				}
				for line := range strings.Lines(text) {
					// A command's words cannot be broken.
					if len(line) > 101 && !strings.HasPrefix(line, "     ") {
						t.Errorf("too wide: %s", line)
					}
				}
			})
		})
	}
}
