package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/plain"
)

// withBase opens the knowledge base for a command that may call a model, unless noModel is set by then.
func (a *cli) withBase(noModel *bool, run func(ctx context.Context, base *knowledge.Base, args []string) error) runner {
	return a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
		// The model's process is in a group of its own, which an interrupt does not reach.
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		mode := knowledge.Typed
		if *noModel {
			mode = knowledge.NoModel
		}
		base := knowledge.Open(m.Memory, mode)
		base.Progress = func(step string) { fmt.Fprintln(a.errOut, plain.Line(step)+"…") }
		err := run(ctx, base, args)
		if err != nil && ctx.Err() != nil {
			return errors.New("interrupted; what was finished is stored, and the same command goes on from there")
		}
		return err
	})
}

// countOf is plain.Count for a noun that ends in "y".
func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %sies", n, strings.TrimSuffix(noun, "y"))
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

func (a *cli) showTotals(ctx context.Context, m *app.App) error {
	base := m.Base()
	t, err := base.Totals(ctx)
	counts := plain.Count(t.Articles, "article") + "; " + countOf(t.Entries, "log entry")
	if base.CanCompile() {
		counts += fmt.Sprintf(", %d not compiled", t.Uncompiled)
	} else {
		// No later run would clear it.
		t.Failures = slices.DeleteFunc(t.Failures, func(f knowledge.Failure) bool { return f.Operation == "compile" })
	}
	var lines []string
	if t.Articles+t.Entries+t.Calls+t.Queries > 0 || t.LastLint != nil {
		linted := "never"
		if t.LastLint != nil {
			linted = plain.Ago(*t.LastLint, time.Now())
		}
		lines = []string{
			counts,
			fmt.Sprintf("cost %s (%s today) in %s; %s; last lint %s", dollars(t.Dollars), dollars(t.DollarsToday),
				plain.Count(t.Calls, "model call"), countOf(t.Queries, "query"), linted),
		}
	}
	for _, f := range t.Failures {
		lines = append(lines, fmt.Sprintf("%s failed %s: %s", f.Operation, plain.Ago(f.Time, time.Now()), f.Error))
	}
	a.list("Knowledge base", lines)
	return err
}

func (a *cli) showPage(page knowledge.Page) error {
	type pageJSON struct {
		knowledge.Page
		*recordJSON        // of an article
		Title       string `json:"title,omitempty"`
		Summary     string `json:"summary,omitempty"`
	}
	result := pageJSON{Page: page}
	if article := page.Article; article != nil {
		record := toJSON(article.Entry)
		result = pageJSON{page, &record, article.Title, article.Summary}
		for _, rival := range article.Rivals {
			a.warn(fmt.Sprintf("%s is another revision of this article, by %s; `git know compile` merges them", rival.Entry.Short, rival.Entry.Author.Email))
		}
	}
	return emit(a, result, func() { a.printf("%s", page.Markdown) })
}
