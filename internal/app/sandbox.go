package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/safefile"
)

// NameSandbox says why an agent's command could not write to the repository, and what the user can do.
// It returns any other error as it is.
func NameSandbox(err error) error {
	refusal, isFileError := errors.AsType[*fs.PathError](err)
	if !isFileError || !safefile.Refused(refusal) || !strings.Contains(refusal.Path, ".git") {
		return err
	}
	speakers := clients.Speakers(os.Getenv)
	for _, speaker := range speakers {
		if client, unknown := clients.Lookup(speaker.Client); unknown == nil && client.Sandbox != "" {
			return fmt.Errorf("nothing was recorded, since %s's sandbox makes .git read-only; %s", client.Title, client.Sandbox)
		}
	}
	if len(speakers) > 0 {
		return fmt.Errorf("%w; if a sandbox makes .git read-only, the user can allow `git know` there, or add `git know mcp` as a server", err)
	}
	return err
}
