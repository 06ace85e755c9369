package imports

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

const maxAnchors = 100

var pathLike = plain.Pattern("`([^`]+)`|\\]\\(<?([^)\\s>#]+)|[\\pL\\pN_.@:/-]*[./][\\pL\\pN_.@/-]*")

// pathsNamedIn returns the repository's paths that a text names, from the root or from a directory, each once.
func (im *importer) pathsNamedIn(text, dir string) (found []string) {
	for _, m := range pathLike().FindAllStringSubmatch(text, -1) {
		mention := cmp.Or(m[1], m[2], strings.TrimRight(m[0], "."))
		if unescaped, err := url.PathUnescape(mention); err == nil {
			mention = unescaped
		}
		mention, _, _ = strings.Cut(strings.ReplaceAll(mention, `\`, "/"), ":") // a line number
		candidates := []string{path.Join(".", mention), path.Join(dir, mention)}
		i := slices.IndexFunc(candidates, func(candidate string) bool { return im.paths[candidate] })
		if i >= 0 && !slices.Contains(found, candidates[i]) {
			found = append(found, candidates[i])
		}
	}
	return found
}

// asAnchors returns as many of some paths as a record may have, in order.
func asAnchors(paths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(paths[:min(len(paths), maxAnchors)])))
}
