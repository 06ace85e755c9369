package main

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) importSessionsOf(ctx context.Context, m *app.App, of ...agent.Client) (app.Imported, error) {
	past, err := m.PastSessions(ctx, of...)
	if err != nil {
		return app.Imported{}, err
	}
	return a.importSessions(ctx, m, past)
}

func (a *cli) importSessions(ctx context.Context, m *app.App, past []history.Past) (app.Imported, error) {
	bar := a.newProgressBar("Importing", "sessions")
	defer bar.clear()
	return m.ImportSessions(ctx, past, func(done int) { bar.draw(done, len(past)) })
}

// offerImport tells a user who has just installed the hooks of the sessions from before. The installation stands whatever happens here.
func (a *cli) offerImport(ctx context.Context, repo *gitstore.Repo, installed []agent.Client) error {
	if repo == nil || a.json {
		return nil
	}
	return app.Use(ctx, repo, app.Options{Warn: a.warn}, func(m *app.App) error {
		past, _ := m.PastSessions(ctx, installed...) // a client that has never run has no transcripts
		past = slices.DeleteFunc(past, func(p history.Past) bool { return p.Stored })
		if len(past) == 0 {
			return nil
		}
		a.printf("Found %s of %s in this repository.\n", plain.Count(len(past), "past session"), plain.And(titlesOf(past)))
		if isTerminal(a.in) && isTerminal(a.errOut) && a.agrees("Import what was said and done, so that it can be searched? It stays private.") {
			return a.printImported(a.importSessions(ctx, m, past))
		}
		a.printf("To search and restore what was said and done, run: git know import %s\n", importFlag(installed))
		return nil
	})
}

// importFlag names the flag that imports no more than was offered, if there is one.
func importFlag(installed []agent.Client) string {
	if name := clients.Default().Name; len(installed) == 1 && installed[0].Name == name {
		return "--" + name
	}
	return "--sessions"
}

func titlesOf(past []history.Past) (titles []string) {
	for _, p := range past {
		titles = append(titles, p.Client.Title)
	}
	return slices.Compact(titles)
}
