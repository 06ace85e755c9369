package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/ways"
)

// A lister lists what a word could be. It need not leave out what does not start with typed.
type lister func(ctx context.Context, repo *gitstore.Repo, typed string) []cobra.Completion

// addCompletions tells a command, and those below it, what their arguments and flags take.
func addCompletions(cmd *cobra.Command) {
	cmd.ValidArgsFunction = argumentCompletion(nameOf(cmd))
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, flagCompletion(nameOf(cmd), flag.Name)) // each flag comes up once
	})
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

var (
	anyFile      = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	anyDirectory = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

func argumentCompletion(command string) cobra.CompletionFunc {
	switch command {
	case "show", "forget", "share":
		return from(records(append(memory.StatementKinds(), gitstore.Snapshot, gitstore.Article)...))
	case "confirm":
		return from(records(memory.StatementKinds()...))
	case "amend":
		return onlyFirst(from(records(memory.FindingKinds()...)))
	case "sessions":
		return from(sessionIDs)
	case "diff":
		return from(records(gitstore.Snapshot), branches)
	case "ways list", "ways show", "ways trust":
		return from(wayIDs)
	case "completion":
		return oneOf("bash", "zsh", "fish")
	case "init", "export":
		return anyDirectory
	case "why", "map", "import":
		return anyFile
	}
	return cobra.NoFileCompletions
}

func flagCompletion(command, flag string) cobra.CompletionFunc {
	switch command + " --" + flag {
	case "sessions --since", "search --since", "search --until", "log --since", "log --until":
		return oneOf("today", "yesterday", "1week")
	case "log --format":
		return oneOf("text", "json", "markdown")
	case "map --format":
		return oneOf("text", "json", "dot", "mermaid")
	case "claude --scope":
		return oneOf("local", "user")
	}
	switch flag {
	case "session":
		return from(sessionIDs)
	case "agent":
		return oneOf(clientNames()...)
	case "author":
		return from(authors)
	case "replaces":
		return from(records(gitstore.Decision, gitstore.Rejection, gitstore.Lesson))
	case "since", "at":
		return from(records(gitstore.Snapshot), branches)
	case "branch":
		return from(branches)
	case "from":
		return from(branches, authors)
	case "kind":
		return oneOf(strings.Split(kindNames(), ", ")...)
	case "status":
		return oneOf("active", "skipped", "completed")
	case "file", "report":
		return anyFile
	}
	return cobra.NoFileCompletions
}

// onlyFirst completes the first argument, and offers nothing for those after it.
func onlyFirst(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(given) > 0 {
			return cobra.NoFileCompletions(cmd, given, typed)
		}
		return complete(cmd, given, typed)
	}
}

func oneOf(words ...string) cobra.CompletionFunc {
	return from(func(context.Context, *gitstore.Repo, string) []cobra.Completion { return words })
}

// from offers what the listers list. A shell has no place for an error, so a lister that fails lists nothing.
func from(listers ...lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, given []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
		defer cancel()
		repo, _ := layout.Find(ctx, ".")
		for _, list := range listers {
			for _, offer := range list(ctx, repo, typed) {
				word, _, _ := strings.Cut(offer, "\t")
				if strings.HasPrefix(word, typed) && word == plain.Line(word) && !slices.Contains(given, word) {
					offers = append(offers, offer)
				}
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func described(word, text string) cobra.Completion {
	return cobra.CompletionWithDesc(word, plain.Clip(plain.Line(text), 70))
}

// fromMemory reads the memory as it is: pressing Tab merges nothing, and takes in no edit.
func fromMemory(list func(ctx context.Context, m *app.App, typed string) []cobra.Completion) lister {
	return func(ctx context.Context, repo *gitstore.Repo, typed string) []cobra.Completion {
		if repo == nil {
			return nil
		}
		m, err := app.Open(ctx, repo)
		if err != nil {
			return nil
		}
		defer func() { _ = m.Close() }()
		return list(ctx, m, typed)
	}
}

// records lists the newest live records of some kinds.
func records(kinds ...gitstore.Kind) lister {
	return fromMemory(func(ctx context.Context, m *app.App, typed string) (offers []cobra.Completion) {
		entries, _ := m.Recall.List(ctx, recall.Filter{Prefix: typed, Kinds: kinds, Anywhere: true, Limit: 50})
		for _, e := range entries {
			id := e.Short
			if len(typed) > len(id) {
				id = string(e.ID)
			}
			offers = append(offers, described(id, string(e.Kind)+": "+e.Text))
		}
		return offers
	})
}

var sessionIDs = fromMemory(func(ctx context.Context, m *app.App, typed string) (offers []cobra.Completion) {
	list, _ := history.Sessions(ctx, m.Memory, history.Filter{Limit: 50})
	for _, s := range list.Sessions {
		id := s.Short
		if len(typed) > len(id) {
			id = s.ID
		}
		offers = append(offers, described(id, s.Heading()))
	}
	return offers
})

var authors = fromMemory(func(ctx context.Context, m *app.App, _ string) []cobra.Completion {
	addresses, _ := m.Index.Authors(ctx)
	return addresses
})

func branches(ctx context.Context, repo *gitstore.Repo, _ string) []cobra.Completion {
	if repo == nil {
		return nil
	}
	names, _ := repo.BranchNames(ctx)
	return names
}

func wayIDs(ctx context.Context, repo *gitstore.Repo, _ string) (offers []cobra.Completion) {
	catalog, _, err := ways.Load(ctx, ways.PlaceOf(repo, "."))
	if err != nil {
		return nil
	}
	for _, w := range catalog.Ways("") {
		offers = append(offers, described(w.ID, w.Title))
	}
	return offers
}
