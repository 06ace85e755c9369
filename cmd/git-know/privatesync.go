package main

import (
	"context"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
)

// syncedJSON counts records, and is what --private prints with --json.
type syncedJSON struct {
	Received int  `json:"received"`
	Sent     int  `json:"sent"`
	Removed  int  `json:"removed"` // from the remote, since they were erased or have expired
	Pushed   bool `json:"pushed"`
}

func (a *cli) pullPrivate(ctx context.Context, m *app.App) error {
	done, err := m.PullPrivate(ctx)
	if err != nil {
		return err
	}
	return emit(a, syncedJSON{Received: done.Private}, func() {
		if done.Private == 0 {
			a.printf("Nothing new from your private remote.\n")
		}
		a.printReceived(done)
		for _, remark := range app.RemarksOn(done.Restored) {
			a.printf("%s\n", remark)
		}
	})
}

func (a *cli) pushPrivate(ctx context.Context, m *app.App, dryRun bool) error {
	done, err := m.PushPrivate(ctx, dryRun)
	if err != nil {
		return err
	}
	sent, removed := "Sent", "Removed"
	if dryRun {
		sent, removed = "Would send", "Would remove"
	}
	return emit(a, syncedJSON{done.Private, done.Added, done.Removed, !dryRun}, func() {
		a.printReceived(done)
		if done.Added == 0 {
			a.printf("Nothing to send to your private remote.\n")
		} else {
			a.printf("%s %s to your private remote.\n", sent, plain.Count(done.Added, "record"))
		}
		if done.Removed > 0 {
			a.printf("%s %s from it.\n", removed, plain.Count(done.Removed, "erased or expired record"))
		}
	})
}

func (a *cli) printReceived(done app.Synced) {
	if done.Private > 0 {
		a.printf("Merged %s from your private remote.\n", plain.Count(done.Private, "record"))
	}
}
