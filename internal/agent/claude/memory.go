package claude

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

// memoryDir returns the folder of the client's auto memory, which all work trees of a repository share.
func memoryDir(root string) (string, error) {
	config, err := userDir()
	if err != nil {
		return "", err
	}
	// The project's shared settings are not asked: whoever wrote the repository must not choose what is read here.
	for _, file := range []string{filepath.Join(root, localSettings), filepath.Join(config, "settings.json")} {
		settings, _ := safefile.Load[struct{ AutoMemoryDirectory string }](file) // doctor reports one that cannot be read
		if inHome, found := strings.CutPrefix(settings.AutoMemoryDirectory, "~/"); found {
			home, err := os.UserHomeDir()
			return filepath.Join(home, inHome), err
		} else if filepath.IsAbs(settings.AutoMemoryDirectory) {
			return settings.AutoMemoryDirectory, nil
		}
	}
	folder := filepath.Join(config, "projects", folderOf(root))
	if len(filepath.Base(folder)) == longestFolder {
		if hashed, _ := filepath.Glob(folder + "-*"); len(hashed) == 1 {
			folder = hashed[0]
		}
	}
	return filepath.Join(folder, "memory"), nil
}
