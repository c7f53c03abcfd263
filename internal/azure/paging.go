package azure

import (
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// A list whose links never repeat must end too.
const (
	maxPages      = 500
	maxEmptyPages = 20
)

// list is one paged SDK list, of pages P that give items T.
type list[P, T any] struct {
	call  call
	pager func() *runtime.Pager[P]
	// page converts a page and gives its next link.
	page func(P) ([]T, *string)
	// id tells items apart: one that moves between pages is listed twice.
	id func(T) string
	// enough, when set, is told of each new item and ends the list early by returning true.
	enough func(T) bool
}

// read returns the items that arrived, and an error unless they are all of them.
func (l list[P, T]) read(ctx context.Context) ([]T, error) {
	items, pages, err := l.readOnce(ctx)
	if err == nil || pages == 0 {
		return items, err
	}
	f := asFailure(err)
	if !f.badLink && f.status != http.StatusBadRequest && f.status != http.StatusNotFound && f.status != http.StatusGone {
		return items, err
	}
	// The continuation token has expired, or the parent has gone: a fresh start tells which.
	first := items
	if items, pages, err = l.readOnce(ctx); err == nil {
		return items, nil
	}
	if pages > 0 {
		err = notAnAnswer(err)
	}
	return first, err
}

func (l list[P, T]) readOnce(ctx context.Context) (items []T, pages int, err error) {
	var resp *http.Response
	ctx = policy.WithCaptureResponse(l.call.in(ctx), &resp)
	seen, followed := map[string]bool{}, map[string]bool{}
	empty := 0
	for pager := l.pager(); pager.More(); pages++ {
		if pages >= maxPages || empty >= maxEmptyPages {
			return items, pages, badAnswer("has next links without end")
		}
		if pages > 0 {
			if err := sleep(ctx, pagePause(resp.Header)); err != nil {
				return items, pages, err
			}
		}
		page, err := pager.NextPage(ctx)
		if err != nil {
			return items, pages, err
		}
		batch, next := l.page(page)
		empty++
		for _, item := range batch {
			id := state.Key(l.id(item))
			if seen[id] {
				continue
			}
			seen[id], empty = true, 0
			items = append(items, item)
			if l.enough != nil && l.enough(item) {
				return items, pages, nil
			}
		}
		if followed[value(next)] {
			return items, pages, &failure{why: "Azure's answer has a next link that loops", badLink: true}
		}
		followed[value(next)] = true
	}
	return items, pages, nil
}
