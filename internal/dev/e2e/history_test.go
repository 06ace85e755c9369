//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const conclusion = "The zlib cache goes corrupt whenever two builds share it."

// build fails as a real tool does, with a path and a number that differ each time, while the cache is there.
const build = `if [ -e .zlib-cache ]; then echo "error: zlib cache is corrupt at /tmp/build-$$/block.$$" >&2; exit 1; fi`

func TestWhatNobodyRecordedComesBackAndStaysHome(t *testing.T) {
	r := newRig(t)
	remote := filepath.Join(r.Root, "remote.git")
	r.Git("init", "--quiet", "--bare", remote)
	r.Git("remote", "add", "origin", remote)
	r.Write("build.sh", build+"\n")
	r.Write(".zlib-cache", "")

	r.launch(".", "--allowedTools", "Bash")
	r.say("Find out why the nightly build breaks.",
		bash("sh build.sh"), bash("rm -f .zlib-cache"), bash("sh build.sh"), reply{text: conclusion})
	r.quit()
	r.Settle()

	r.Write(".zlib-cache", "")
	r.launch(".", "--allowedTools", "Bash")
	r.lacks(r.say("Good morning."), "corrupt", "nightly")
	r.holds(r.say("Build it.", bash("sh build.sh")), "rm -f .zlib-cache")
	r.holds(r.say("Look it up.", bash("git know search builds sharing a cache")), conclusion)
	r.quit()
	r.Settle()
	if n := strings.Count(r.Know("search", "two builds share"), conclusion); n != 1 {
		t.Errorf("the conclusion is found %d times", n)
	}

	r.Know("push")
	r.Git("push", "--quiet", "--mirror", "origin")
	pushed := r.Git("-C", remote, "cat-file", "--batch-all-objects", "--batch")
	r.holds(pushed, `"kind":"snapshot"`)
	r.lacks(pushed, "nightly", "corrupt", "two builds", "rm -f")
}

func TestAKilledSessionOutlivesItsTranscript(t *testing.T) {
	r := newRig(t)
	r.launch(".")
	r.say("Find out why the nightly build breaks.", bash("echo looking"), reply{text: conclusion})
	r.process.kill()
	r.Check(os.RemoveAll(filepath.Join(r.Home, ".claude", "projects")))

	r.holds(r.Know("search", "zlib"), conclusion)
	r.holds(r.Know("sessions"), "Find out why the nightly build breaks.")
}
