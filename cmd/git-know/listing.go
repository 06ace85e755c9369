package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
)

// A listing holds the flags that log and search share.
type listing struct {
	kindNames          []string
	since, until, file string

	filter recall.Filter // but for the file, which needs the repository
}

// addTo registers the flags. Without --kind, the listing is of the default kinds.
func (l *listing) addTo(a *cli, cmd *cobra.Command, defaultLimit int, defaultKinds []gitstore.Kind) {
	flags := cmd.Flags()
	flags.StringSliceVar(&l.kindNames, "kind", nil, "only this `kind`: "+kindNames()+" (repeatable)")
	flags.IntVarP(&l.filter.Limit, "max-count", "n", defaultLimit, "print at most this `number`; 0, or --json alone, prints all")
	flags.StringVar(&l.since, "since", "", "only records from this `time` on: a date, yesterday, \"2 weeks ago\"")
	flags.StringVar(&l.until, "until", "", "only records up to this `time`, or to the end of this date")
	flags.StringVar(&l.filter.Author, "author", "", "only records whose author's name or address has this `text`")
	flags.StringVar(&l.filter.Branch, "branch", "", "only records made on this `branch`, merged or not")
	flags.StringVar(&l.filter.Session, "session", "", "only records of the session with this `id`, or the start of it")
	flags.StringVar(&l.file, "file", "", "only records about this `path`, and turns that edited or read it; a directory works too")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if l.filter.Limit < 0 {
			return usageError("-n needs a number that is not negative")
		}
		if a.json && !cmd.Flags().Changed("max-count") {
			l.filter.Limit = 0
		}
		if err := l.readKinds(defaultKinds); err != nil {
			return err
		}
		return l.readTimes(time.Now())
	}
}

func (l *listing) readKinds(defaults []gitstore.Kind) error {
	for _, name := range l.kindNames {
		kind := gitstore.Kind(singular(strings.ToLower(name)))
		if !slices.Contains(gitstore.Kinds(), kind) {
			return usageError(fmt.Sprintf("the kind %q is not one of %s", name, kindNames()))
		}
		l.filter.Kinds = append(l.filter.Kinds, kind)
	}
	if l.filter.Kinds == nil {
		l.filter.Kinds = defaults
	}
	return nil
}

func singular(noun string) string {
	if stem, ok := strings.CutSuffix(noun, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(noun, "s")
}

// readTimes makes both ends part of the range.
func (l *listing) readTimes(now time.Time) error {
	if l.since != "" {
		since, ok := plain.ParseTime(l.since, now)
		if !ok {
			return notATime("--since", l.since)
		}
		l.filter.After = since.Add(-time.Microsecond)
	}
	if l.until != "" {
		until, ok := plain.ParseTime(l.until, now)
		if !ok {
			return notATime("--until", l.until)
		}
		l.filter.Before = until.Add(time.Microsecond)
		if namesADay(l.until) {
			l.filter.Before = until.AddDate(0, 0, 1)
		}
	}
	return nil
}

func namesADay(text string) bool {
	text = strings.TrimSpace(text)
	_, err := time.Parse(time.DateOnly, text)
	return err == nil || strings.EqualFold(text, "today")
}

func notATime(flag, text string) error {
	return usageError(fmt.Sprintf("%s needs a time such as 2026-04-01, yesterday or \"2 weeks ago\", and got %q", flag, text))
}

// filterIn returns the whole filter. A file is named from the current directory.
func (l *listing) filterIn(m *app.App) (recall.Filter, error) {
	filter := l.filter
	if l.file == "" {
		return filter, nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return filter, fmt.Errorf("finding the current directory: %w", err)
	}
	file, err := m.AnchorOfFile(dir, l.file)
	if file != "." { // which narrows nothing
		filter.File = file
	}
	return filter, err
}

func kindNames() string {
	var names []string
	for _, kind := range gitstore.Kinds() {
		names = append(names, string(kind))
	}
	return strings.Join(names, ", ")
}
