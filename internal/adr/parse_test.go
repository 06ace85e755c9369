package adr

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

const madr = `---
# status: proposed
status: "accepted"
date: 2024-05-06
---
<!-- Status: rejected
## Decision Outcome -->
# ADR-0007: Store money

## Context and Problem Statement

Totals drift.

~~~~markdown
Status: on hold
## Status
~~~
~~~~

## Considered Options

* [Floats](https://example.com/floats)
  * as now
* Integer cents, because of rounding
* A decimal library

## Decision Outcome

Chosen option: "Integer cents, because of rounding", because comes out best (see below).

### Consequences

* Bad, because every caller changes

## Pros and Cons of the Options

### Floats

* Good, because they are there
* Bad, because sums drift.
* Bad, because **equality**
  fails

### Integer cents

* Good, because sums are exact
`

const nygard = `2. Use Postgres
===============

Date: 3 March 2021

## Status

Accepted

Amended by [5. Rejected payments](0005-rejected-payments.md)

## Context

We need transactions.

## Decision

We will keep orders in ` + "`**/db`" + `:

- one schema,
- one pool.

The rest is detail.
`

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		madr:   "2024-05-06 | Store money: Integer cents, because of rounding | sums are exact | [{Floats sums drift; equality fails} {A decimal library }]",
		nygard: "2021-03-03 | Use Postgres: We will keep orders in `**/db`: one schema; one pool | We need transactions. | []",
		"# Queue\n## Decision\nUse NATS because it is small.\n## Options\n* NATS\n* Kafka":                                 "0001-01-01 | Queue: Use NATS | it is small. | []",
		"# Queue\n## Options\n* NATS\n* Kafka\n* SQS\n## Decision Outcome\nChosen option: NATS and SQS, because\n* a\n* b": "0001-01-01 | Queue: NATS and SQS | a; b | [{Kafka }]",
		"# Queue\n## Options\n* NATS\n* Kafka\n## Decision Outcome\nChosen option: the first":                              "0001-01-01 | Queue: the first |  | []",
	} {
		for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n")} {
			r, ok := parse(text)
			if got := fmt.Sprint(r.date.Format(time.DateOnly), " | ", r.statement(), " | ", r.reason, " | ", r.turnedDown); !ok || r.status != accepted || got != want {
				t.Errorf("status %d\n got %s\nwant %s", r.status, got, want)
			}
		}
	}
}

func TestStatus(t *testing.T) {
	for _, c := range []struct {
		head   string
		status status
		names  []string
	}{
		{"---\nstatus: on hold\n---\n# T", undecided, nil},
		{"---\nstatus:\n  - Draft\n---\n# T", undecided, nil},
		{"---\nstatus:\n---\n# T", accepted, nil},
		{"---\nstatus: superseded by ADR-0012\n---\n# T", ended, []string{"0012"}},
		{"---\nstatus: accepted\nsuperseded-by: 12\n---\n# T", ended, []string{"12"}},
		{"# T\n* Status: Not accepted", rejected, nil},
		{"# T\n**Status:** ~~Accepted~~ Deprecated", ended, nil},
		{"# T\n| Status | Proposed |", undecided, nil},
		{"# T\nDate: 2020-01-02\nStatus: draft\n---", undecided, nil},
		{"# T\n## Status\n\n    Proposed", undecided, nil},
		{"# T\n## Status\n<!-- accepted,\n\nor not --> Rejected", rejected, nil},
		{"# T\n```\nStatus: rejected\n```", accepted, nil},
		{"# T\n## Status\nProposed\n\n2020-01-02 Accepted", accepted, nil},
		{"# T\n## Status\nAccepted\n\nSuperceded by [9. Use 3 pools](0009-use%203.md)", ended, []string{"0009-use 3.md"}},
		{"# T\n## Status\nAccepted, partly superseded by ADR 9", accepted, nil},
		{"# T\n## Status\nAccepted\n\nSupersedes 3, 4 and ADR-5", accepted, []string{"3", "4", "5"}},
		{"# T\n## Status\nAngenommen", unknown, nil},
		{"# T\n## Status\nVorgeschlagen\n\nSupersedes 3", unknown, []string{"3"}},
	} {
		r, ok := parse(c.head + "\n\n## Decision\nDo it.\n")
		if names := append(r.successors, r.supersedes...); !ok || r.status != c.status || !slices.Equal(names, c.names) {
			t.Errorf("%q: status %d, and it names %q", c.head, r.status, names)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(madr)
	f.Add(nygard)
	f.Fuzz(func(t *testing.T, text string) {
		if r, ok := parse(text); ok && (r.statement() == "" || strings.ContainsAny(r.statement()+r.reason, "\n\x1b")) {
			t.Errorf("the decision is %q, because %q", r.statement(), r.reason)
		}
	})
}

func TestOnlyARealHeadingGivesATitle(t *testing.T) {
	cases, err := txtar.ParseFile("../text/markdown/testdata/false-headings.txtar")
	if err != nil || len(cases.Files) == 0 {
		t.Fatalf("there are no cases: %v", err)
	}
	for _, file := range cases.Files {
		name, before := file.Name, string(file.Data)
		for _, title := range []string{"# Right <!-- short -->\n", "Right\n=====\n"} {
			r, ok := parse(before + "\n" + title + "\nDecision\n--------\nDo it.\n")
			if !ok || r.statement() != "Right: Do it." {
				t.Errorf("%s before %q: got %q", name, title, r.statement())
			}
		}
	}
}
