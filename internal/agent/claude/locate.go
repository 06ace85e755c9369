package claude

import (
	"cmp"
	"os"
	"path/filepath"
)

// resumeDir returns the directory in which the client finds a session again, which is the one that it was started in.
// It looks in the likely one first. The session is not found once the client has deleted its transcript.
func resumeDir(session, likely string) (dir string, found bool) {
	config, err := userDir()
	if err != nil {
		return "", false
	}
	projects := filepath.Join(config, "projects")
	transcriptIn := func(folder string) (path string, exists bool) {
		path = filepath.Join(projects, folder, session+transcriptExt)
		_, err := os.Stat(path)
		return path, err == nil
	}
	if _, exists := transcriptIn(folderOf(likely)); exists && likely != "" {
		return likely, true
	}
	folders, _ := os.ReadDir(projects) // without them, nothing can be resumed
	for _, folder := range folders {
		if path, exists := transcriptIn(folder.Name()); exists {
			return cmp.Or(startedIn(path), likely), true
		}
	}
	return "", false
}
