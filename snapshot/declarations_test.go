package snapshot

import (
	"strings"
	"testing"
)

func TestOnlyADeclarationsHeadCountsAsChanged(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"func Rows() {}\nfunc Sum() {}\n", "func Rows(limit int) {}\nfunc Sum() {}\n", "Rows"},
		{"func Rows() int { return 1 }\n", "// Rows counts.\nfunc Rows() int { return 2 }\n", ""},
		{"func Rows(a, b int) {\n", "\ufefffunc Rows(\r\n\ta, // first\r\n\tb int,\r\n) {\r\n", ""},
		{"def load(\n    path,\n):\n    pass\n", "def load(\n    path,\n    mode,\n):\n    pass\n", "load"},
		{"def load(path):\n    return 1\n", "def load(path):  # cached\n    return 2\n", ""},
		{"export const get = (id) => a(id);\n", "export const get = (id) => b(id);\n", ""},
		{"export const get = (id) => a(id);\n", "export const get = async (id) => a(id);\n", "get"},
		{"export function f({ a }) {}", "export function f({ a, b }) {}", "f"},
		{"pub(crate) fn run() -> u8 {}", "pub(crate) fn run() -> u16 {}", "run"},
		{"function f() {\n  const rows = 1\n}\n", "function f() {\n  const rows = 2\n}\n", ""},
		{"fun f(a: Int) {}\n", "fun f() {}\nfun f(a: Int) {}\n", ""},
		{"func Old() {}\n", "func New() {}\n", ""},
	} {
		if got := strings.Join(redeclaredIn([]byte(c.before), []byte(c.after)), " "); got != c.want {
			t.Errorf("from %q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
