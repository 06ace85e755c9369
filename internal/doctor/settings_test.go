package doctor

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEverySettingIsKnownAndDocumented(t *testing.T) {
	project := os.DirFS("../..")
	page, err := fs.ReadFile(project, "docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	setting, used := regexp.MustCompile(`"(know\.[a-zA-Z]+|KNOW_[A-Z_]+)"`), map[string]bool{}
	err = fs.WalkDir(project, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && strings.HasPrefix(path, "."):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || path == "internal/doctor/settings.go":
			return nil
		}
		source, err := fs.ReadFile(project, path)
		for _, match := range setting.FindAllSubmatch(source, -1) {
			used[string(match[1])] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for name := range used {
		if _, known := forms[name]; !known && strings.HasPrefix(name, "know.") {
			t.Errorf("%s is missing from internal/doctor/settings.go", name)
		}
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("%s is missing from docs/settings.md", name)
		}
	}
	for name := range forms {
		if !used[name] {
			t.Errorf("nothing reads %s", name)
		}
	}
}
