package armsim

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
)

const skipToken = "$skiptoken"

// reply holds its body in pieces, which are rendered once and shared between requests.
type reply struct {
	status int
	body   [][]byte
}

func ok(body []byte) reply { return reply{status: http.StatusOK, body: [][]byte{body}} }

// object builds JSON for the server to send.
type object = map[string]any

func render(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func armError(status int, code, message string) reply {
	return reply{status: status, body: [][]byte{render(object{"error": object{"code": code, "message": message}})}}
}

func notFound(code string) reply {
	return armError(http.StatusNotFound, code, "The resource was not found.")
}

func (x *exchange) send(r reply) {
	body := bytes.Join(r.body, nil)
	x.sendHeader(r.status, len(body))
	_, _ = x.w.Write(body)
}

func (x *exchange) sendHeader(status, length int) {
	x.server.mu.Lock()
	x.server.requests[x.entry].Status = status
	x.server.mu.Unlock()
	x.w.Header().Set("Content-Type", "application/json; charset=utf-8")
	x.w.Header().Set("Content-Length", strconv.Itoa(length))
	x.w.WriteHeader(status)
}

// page answers with the part of items that the request's skip token asks for.
func (x *exchange) page(items [][]byte) reply {
	start, _ := strconv.Atoi(x.query.Get(skipToken))
	start = min(max(start, 0), len(items))
	end := min(start+x.server.options.PageSize, len(items))
	if end == len(items) {
		return pageOf(items[start:], "")
	}
	return pageOf(items[start:end], x.link(x.server.URL, strconv.Itoa(end)))
}

// link repeats the request on base, with a skip token.
func (x *exchange) link(base, token string) string {
	query := maps.Clone(x.query)
	query.Set(skipToken, token)
	return base + x.req.URL.EscapedPath() + "?" + query.Encode()
}

func pageOf(items [][]byte, next string) reply {
	body := append([][]byte{[]byte(`{"value":`)}, array(items)...)
	if next != "" {
		body = append(body, []byte(`,"nextLink":`), render(next))
	}
	return reply{status: http.StatusOK, body: append(body, []byte("}"))}
}

func array(items [][]byte) [][]byte {
	body := [][]byte{[]byte("[")}
	for i, item := range items {
		if i > 0 {
			body = append(body, []byte(","))
		}
		body = append(body, item)
	}
	return append(body, []byte("]"))
}
