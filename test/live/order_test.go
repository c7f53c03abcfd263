package live

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// pageMachines makes the list of pool machines start with two empty pages, and holds its last page
// back until Azure has listed instances. That page is then answered by last, if that returns true.
func (w *world) pageMachines(t *testing.T, last func(http.ResponseWriter) bool) {
	earlier := len(w.arm.Requests())
	azureRead := func() bool {
		return slices.ContainsFunc(w.arm.Requests()[earlier:], func(r armsim.Request) bool { return r.Route == armsim.InstanceList && r.Status != 0 })
	}
	var done atomic.Bool
	w.intercept.Store(new(func(out http.ResponseWriter, req *http.Request) bool {
		switch token := req.URL.Query().Get("continue"); {
		case !strings.HasSuffix(req.URL.Path, "/azuremachinepoolmachines") || done.Load():
			return false
		case len(token) < 2:
			// A reader that does not wait for this page gets the time to show it.
			time.Sleep(100 * time.Millisecond)
			if len(w.arm.Requests()) > earlier {
				t.Error("Azure was read before the list of machines had begun")
			}
			fmt.Fprintf(out, `{"kind": "AzureMachinePoolMachineList", "metadata": {"continue": %q}}`, token+"n")
			return true
		}
		for !azureRead() && req.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		done.Store(azureRead())
		return last(out)
	}))
}

func TestAzureIsReadOnceWhileMachinesArePaged(t *testing.T) {
	w := serve(t, scenario.Cluster(t, "main", 1, true), armsim.Options{})
	whole := w.complete(t)
	w.pageMachines(t, func(http.ResponseWriter) bool { return false })
	expectSame(t, whole, w.preflight(t))
	expectSame(t, 2, w.arm.Count(armsim.InstanceList))
}

func TestAzureIsReadAgainWhenTheMachinesAreNewer(t *testing.T) {
	fleet := scenario.Cluster(t, "main", 1, true)
	w := serve(t, fleet, armsim.Options{})
	whole := w.complete(t)
	newest := fleet.Azure[len(fleet.Azure)-1]
	w.arm.Delete(fleet.HeadOf(newest).ID)
	w.pageMachines(t, func(out http.ResponseWriter) bool {
		w.arm.Load(newest)
		out.WriteHeader(http.StatusGone)
		fmt.Fprint(out, `{"kind": "Status", "reason": "Expired", "code": 410}`)
		return true
	})
	expectSame(t, whole, w.preflight(t))
}
