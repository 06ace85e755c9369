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

func parse(text string) (Record, bool) {
	r, err := Parse("0001.md", text, Surroundings{})
	if err != nil {
		return Record{}, false
	}
	return *r, true
}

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
			if got := fmt.Sprint(r.Date.Format(time.DateOnly), " | ", r.Statement(), " | ", r.Reason, " | ", r.TurnedDown); !ok || r.Status != Accepted || got != want {
				t.Errorf("status %d\n got %s\nwant %s", r.Status, got, want)
			}
		}
	}
}

func TestStatus(t *testing.T) {
	for _, c := range []struct {
		head   string
		status Status
		names  []string
	}{
		{"---\nstatus: on hold\n---\n# T", Undecided, nil},
		{"---\nstatus:\n  - Draft\n---\n# T", Undecided, nil},
		{"---\nstatus:\n---\n# T", Accepted, nil},
		{"---\nstatus: superseded by ADR-0012\n---\n# T", Ended, []string{"0012"}},
		{"---\nstatus: accepted\nsuperseded-by: 12\n---\n# T", Ended, []string{"12"}},
		{"# T\n* Status: Not accepted", Rejected, nil},
		{"# T\n**Status:** ~~Accepted~~ Deprecated", Ended, nil},
		{"# T\n| Status | Proposed |", Undecided, nil},
		{"# T\nDate: 2020-01-02\nStatus: draft\n---", Undecided, nil},
		{"# T\n## Status\n\n    Proposed", Undecided, nil},
		{"# T\n## Status\n<!-- accepted,\n\nor not --> Rejected", Rejected, nil},
		{"# T\n```\nStatus: rejected\n```", Accepted, nil},
		{"# T\n## Status\nProposed\n\n2020-01-02 Accepted", Accepted, nil},
		{"# T\n## Status\nAccepted\n\nSuperceded by [9. Use 3 pools](0009-use%203.md)", Ended, []string{"0009-use 3.md"}},
		{"# T\n## Status\nAccepted, partly superseded by ADR 9", Accepted, nil},
		{"# T\n## Status\nAccepted\n\nSupersedes 3, 4 and ADR-5", Accepted, []string{"3", "4", "5"}},
		{"# T\n## Status\nHyväksytty", Unclear, nil},
		{"# T\n## Status\nEhdotettu\n\nSupersedes 3", Unclear, []string{"3"}},

		// Where it stands.
		{"# T\n## Status: Rejected", Rejected, nil},
		{"# T\n## STATUS - Proposed\nSee the thread.", Undecided, nil},
		{"# T\n## Status\n### Rejected", Rejected, nil},
		{"# T\n##Status\nRejected", Rejected, nil},
		{"## T\n### Status\nRejected", Rejected, nil},
		{"# T\n**Status**\n\nRejected", Rejected, nil},
		{"# T\n**Status** Rejected", Rejected, nil},
		{"# T\n**Date:** 2020-01-02 · **Status:** Rejected · **Owner:** Dev", Rejected, nil},
		{"# T\nDate: 2020-01-02 | Status: 🔴 Rejected", Rejected, nil},
		{"# T\n## Metadata\n- Owner: Dev\n- Status: draft", Undecided, nil},
		{"+++\nstatus = \"draft\"\n+++\n# T", Undecided, nil},
		{"| Date | Status |\n|--|--|\n| 2020-01-02 | Rejected |", Rejected, nil},
		{"# T\n\nStatus | Owner\n--|--\nRejected | Dev", Rejected, nil},
		{"# T\n| Field | Value |\n|--|--|\n| **Status** | Rejected |\n| Owner | Dev |", Rejected, nil},
		{"# T\n| Status | Rejected |\n|--|--|\n| Owner | Dev |", Rejected, nil},
		{"# T\n## Status\n| Date | Status |\n|--|--|\n| 2021-01-02 | Deprecated |\n| 2020-01-02 | Accepted |", Ended, nil},
		{"# T\n<table>\n<tr>\n<th>Status</th>\n<td>Rejected</td>\n</tr>\n</table>", Rejected, nil},
		{"# T\n![s](https://example.com/badge/status-rejected-red)", Rejected, nil},
		{"# T\n## Status\n- [ ] Proposed\n- [x] Rejected\n- [ ] Accepted", Rejected, nil},
		{"# [Rejected] T", Rejected, nil},
		{"# T (superseded by ADR-4)", Ended, []string{"4"}},
		{"# T\n> [!WARNING]\n> Superseded by [four](0004-x.md)\n## Status\nAccepted", Ended, []string{"0004-x.md"}},
		{"# T\n> This ADR has been deprecated.", Ended, nil},
		{"# T\n## Context\nSlow.\n## Sign-off\nStatus: rejected", Rejected, nil},
		{"# T\n## Context\nSlow.\n## Options\n### A\nStatus: rejected", Accepted, nil},
		{"# T\nStatus: accepted\n## State\nIt is kept in a table.", Accepted, nil},

		// What it says.
		{"# T\n## Status\nUnder review", Undecided, nil},
		{"# T\n## Status\nProposed → Accepted", Accepted, nil},
		{"# T\n## Status\nAccepted (proposed in May)\n\nReview in a year.", Accepted, nil},
		{"# T\n## Status\nProposed\n\nAccepted once the benchmark passes.", Undecided, nil},
		{"# T\n## Status\nAccepted\n\nSupersedes the retry rule of ADR-3", Accepted, nil},
		{"# T\n## Status\nAccepted\n\nSupersedes ADR-3 in part", Accepted, nil},
		{"# T\n## Status\nPartially superseded by ADR-3", Accepted, nil},
		{"# T\n- Status: accepted\n- Supersedes: none\n- Superseded by: N/A", Accepted, nil},
		{"# T\n## Status\nAccepted\n\nSuperseded by: —", Accepted, nil},
		{"# T\n- **Estado:** rechazada", Rejected, nil},
		{"# T\n## Statut\nRemplacée par l'ADR-7", Ended, []string{"7"}},
		{"# T\n## Status\nVorgeschlagen", Undecided, nil},
		{"# T\n## Статус\nОтклонено", Rejected, nil},
		{"# T\n- **状态**：已接受（2026-01-02）", Accepted, nil},
		{"# T\n## ステータス\n承認待ち", Undecided, nil},

		// It does not guess.
		{"# T\n## Status\nProposed | Accepted | Deprecated", Unclear, nil},
		{"# T\n## Status\n{proposed | accepted | superseded by ADR-0005}", Unclear, nil},
		{"# T\n## Status\n- Proposed\n- Accepted\n- Rejected", Unclear, nil},
		{"# T\n## Status\nTo be accepted", Unclear, nil},
		{"# T\n## Status\nNicht angenommen", Unclear, nil},
		{"# T\n## Status\nNot implemented", Unclear, nil},
		{"# T\n## Status\n<!-- fill in -->", Unclear, nil},
		{"# T\n## Status\nAccepted. Its cache is superseded by ADR-3", Unclear, nil},
		{"---\nstatus: proposed\n---\n# T\n## Status\nAccepted", Unclear, nil},
	} {
		r, ok := parse(c.head + "\n\n## Decision\nDo it.\n")
		if names := append(r.successors, r.predecessors...); !ok || r.Status != c.status || !slices.Equal(names, c.names) {
			t.Errorf("%q: status %d, and it names %q", c.head, r.Status, names)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(madr)
	f.Add(nygard)
	for _, file := range forms(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"adr/1.md", "adr/1.rst", "adr/1.adoc"} {
			StatusesInIndex(name, text)
			r, err := Parse(name, text, Surroundings{})
			if err == nil && (r.Statement() == "" || strings.ContainsAny(r.Statement()+r.Reason, "\n\x1b")) {
				t.Errorf("%s: the decision is %q, because %q", name, r.Statement(), r.Reason)
			}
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
			if !ok || r.Statement() != "Right: Do it." {
				t.Errorf("%s before %q: got %q", name, title, r.Statement())
			}
		}
	}
}

func forms(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/forms.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("there are no cases: %v", err)
	}
	return archive.Files
}

func TestForms(t *testing.T) {
	names := map[Status]string{Unclear: "unclear", Undecided: "undecided", Accepted: "accepted", Rejected: "rejected", Ended: "ended"}
	for _, file := range forms(t) {
		want, clean, _ := strings.Cut(string(file.Data), "\n")
		for _, text := range []string{clean, "\ufeff\r\n" + strings.ReplaceAll(clean, "\n", " \r\n"), strings.ReplaceAll(clean, "\n\n", "\n\n\n")} {
			r, err := Parse(file.Name, text, Surroundings{})
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(names[r.Status], " | ", r.Statement(), " | ", r.Reason, " ", append(r.successors, r.predecessors...))
			}
			if got != want {
				t.Errorf("%s\n got %s\nwant %s", file.Name, got, want)
				break
			}
		}
	}
}
