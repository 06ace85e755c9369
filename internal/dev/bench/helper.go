//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/dev/scratch"
)

// Helpers fill a repository through the product's packages, where a command for each item would take
// many minutes. They run as processes of their own, which have the World's environment, and whose
// memory is not counted against the probes.
var helpers = map[string]func(input io.Reader) error{
	"play-events":   playEvents,
	"store-records": storeRecords,
}

func runHelper(w *scratch.World, name string, input io.Reader) {
	self, err := os.Executable()
	w.Check(err)
	helper := w.Command("git-know", name)
	helper.Path, helper.Stdin = self, input
	w.Output(helper)
}

// playEvents gives the hooks each line.
func playEvents(input io.Reader) error {
	events, err := io.ReadAll(input)
	for event := range strings.Lines(string(events)) {
		hooks.Run(strings.NewReader(event), io.Discard)
	}
	return err
}

// storeRecords adds records, given as JSON, to the shared store in one commit.
func storeRecords(input io.Reader) error {
	ctx := context.Background()
	repo, err := gitstore.Find(ctx, ".")
	if err != nil {
		return err
	}
	batch := gitstore.Batch{Committer: gitstore.Author{Name: "Dev", Email: "dev@example.com"}}
	for records := json.NewDecoder(input); records.More(); {
		r := gitstore.Record{Author: batch.Committer, Origin: gitstore.Person, Time: time.Now()}
		r.Imported = true // unless it says otherwise
		decodeErr := records.Decode(&r)
		sealed, err := repo.Shared().Seal(r)
		if err := errors.Join(decodeErr, err); err != nil {
			return err
		}
		batch.Records = append(batch.Records, sealed)
	}
	writer, err := repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	_, _, err = writer.Append(ctx, repo.Shared(), batch)
	return err
}
