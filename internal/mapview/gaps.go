package mapview

import (
	"github.com/git-know/git-know/depmap"
)

// UnsupportedCounts returns how many files each unsupported language has, at the path that was asked about.
func (v View) UnsupportedCounts() map[string]int {
	counts := map[string]int{}
	for file, language := range v.Unsupported {
		if isAt(v.path, file) {
			counts[language]++
		}
	}
	return counts
}

// Gaps says what a view may lack: files that the map cannot read, and the edges of a file that seems to have none.
func (v View) Gaps() (gaps []string) {
	if counts := v.UnsupportedCounts(); len(counts) > 0 {
		gaps = append(gaps, "files in unsupported languages are left out: "+tally(counts))
	}
	if len(v.roots) != 1 { // a directory's tree makes no claim about a file with no edges
		return gaps
	}
	doubt := ""
	if root := v.roots[0]; len(v.Edges) == 0 {
		doubt = v.Doubt(root, v.reverse)
	} else if v.reverse {
		doubt = v.UnsupportedUsers(root)
	}
	if doubt != "" {
		gaps = append(gaps, doubt)
	}
	return gaps
}

// noEdges is what stands under a file with no edges. It is "nothing" only if the map can know.
func (v View) noEdges(file string) string {
	if v.Doubt(file, v.reverse) != "" {
		return "(none found, but the map cannot be sure)"
	}
	return "(nothing)"
}

// NoSource is what to say of a map with no files.
func NoSource(m *depmap.Map) string {
	const none = "There are no source files in a language that the map knows."
	if len(m.Unsupported) == 0 {
		return none
	}
	return none + " Unsupported: " + tally(Whole(m).UnsupportedCounts()) + "."
}
