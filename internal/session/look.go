package session

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// A TreeState is the state of the work tree when the agent's files were last checked.
type TreeState struct {
	Time time.Time `json:"time"`
	gitstore.Position
	Dirty map[string]Version `json:"dirty,omitempty"`
}

// LastLook returns what the last [Journal.Observe] saw. That can be thousands of
// files, so it is apart from the state, which every hook reads.
func (j *Journal) LastLook() TreeState {
	if j.look == nil {
		look, found := safefile.Load[TreeState](j.file(lookExt))
		if !found {
			look = j.State.OldLook
		}
		j.look = &look
	}
	return *j.look
}

func (j *Journal) keepLook(look TreeState) error {
	if err := safefile.Save(j.file(lookExt), look); err != nil {
		return err
	}
	j.look = &look
	j.State.OldLook = TreeState{}
	return nil
}

// A Version identifies the content of an uncommitted file.
type Version struct {
	Stamp string `json:"stamp"`
	Hash  string `json:"hash,omitempty"`
}

const (
	gone           = "gone"
	maxHashedBytes = 1 << 20
)

// stat returns a file's stamp, and its time if it exists.
func stat(path string) (string, time.Time) {
	info, err := os.Lstat(path)
	if err != nil {
		return gone, time.Time{}
	}
	return safefile.StampOf(info).String(), info.ModTime()
}

// hash tells a file that changed from one that was only checked out again.
func hash(path, stamp string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxHashedBytes {
		if data, err := os.ReadFile(path); err == nil {
			sum := sha256.Sum256(data)
			return hex.EncodeToString(sum[:8])
		}
	}
	return stamp
}
