package httpjson

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestRoute(t *testing.T) {
	for address, want := range map[string]string{
		"http://localhost:1":                  "http://localhost:1/v1/embeddings",
		"https://localhost/api/":              "https://localhost/api/embeddings",
		"http://localhost/v2/embeddings?k=ey": "http://localhost/v2/embeddings?k=ey",
		"localhost:1":                         "<nil>",
		"ftp://localhost":                     "<nil>",
	} {
		if u, err := Route(address, "/embeddings"); fmt.Sprint(u) != want || (err == nil) == (u == nil) {
			t.Errorf("%s: got %v, %v", address, u, err)
		}
	}
}

func TestPostSendsTheKeyOnlyWhereItWasTold(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(http.StatusTemporaryRedirect)
		_, _ = fmt.Fprintf(w, "%s %s %s", r.URL.Path, r.Header.Get("Authorization"), body)
	}))
	response, err := Post(t.Context(), server.URL+"/here", "dummy", []int{1})
	if err != nil || response.Status != http.StatusTemporaryRedirect || string(response.Body) != "/here Bearer dummy [1]" {
		t.Errorf("got %d %q, %v", response.Status, response.Body, err)
	}
	server.Close()
	if _, err := Post(t.Context(), server.URL+"?key=dummy", "", nil); err == nil || strings.Contains(err.Error(), "dummy") {
		t.Errorf("with the server gone, got %v", err)
	}
}
