// Command demo plays two days of work in a scratch repository. Its argument is the git-know to run.
package main

import (
	"log"
	"os"

	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/dev/story"
)

func main() {
	root, err := os.MkdirTemp("", "git-know-demo-")
	if err != nil || len(os.Args) != 2 {
		log.Fatal("usage: demo PATH_OF_git-know ", err)
	}
	w := scratch.New(scratch.Program{}, root, os.Args[1])
	defer func() { w.Check(os.RemoveAll(root)) }()
	defer w.Settle()
	w.Env = append(w.Env, "KNOW_PATIENCE=20") // a busy machine must not spoil it

	week := story.New(w, os.Stdout)
	week.Monday()
	week.Tuesday()
}
