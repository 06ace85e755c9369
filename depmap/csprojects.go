package depmap

import (
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// A csProject is what the .csproj files of one directory say.
type csProject struct {
	references []string // the directories of other projects
	usings     []string
}

var csprojItem = plain.Pattern(`(?s)<!--.*?-->|<(ProjectReference|Using)\s[^>]*?\bInclude\s*=\s*["']([^"']+)`)

func (r *resolver) csProjects() map[string]csProject {
	if r.projects != nil {
		return r.projects
	}
	r.projects = map[string]csProject{}
	for _, file := range r.filesLike("*.csproj") {
		dir := path.Dir(file)
		project := r.projects[dir]
		for _, m := range csprojItem().FindAllStringSubmatch(string(r.manifestText(file)), -1) {
			switch m[1] {
			case "Using":
				project.usings = append(project.usings, m[2])
			case "ProjectReference":
				project.references = append(project.references, path.Dir(path.Join(dir, strings.ReplaceAll(m[2], `\`, "/"))))
			}
		}
		r.projects[dir] = project
	}
	return r.projects
}

// projectOf returns the directory of a C# file's project, or "".
func (r *resolver) projectOf(file string) string {
	if strings.HasSuffix(file, ".cs") && len(r.csProjects()) > 0 {
		for _, dir := range above(path.Dir(file)) {
			if _, found := r.projects[dir]; found {
				return dir
			}
		}
	}
	return ""
}

// reach is 2 for a file of the current one's project, 1 for a file of a project that it refers to, and otherwise 0.
func (r *resolver) reach(file string) int {
	own, other := r.projectOf(r.file), r.projectOf(file)
	if own == other {
		return 2
	}
	for reached, i := []string{own}, 0; i < len(reached); i++ {
		for _, dir := range r.projects[reached[i]].references {
			if dir == other {
				return 1
			} else if !slices.Contains(reached, dir) {
				reached = append(reached, dir)
			}
		}
	}
	return 0
}
