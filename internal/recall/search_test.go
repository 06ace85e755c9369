package recall

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/turn"
)

func (f fixture) search(q Question) Result {
	found, err := f.Search(f.t.Context(), q)
	f.Check(err)
	return found
}

func (f fixture) found(q Question) string { return f.keys(f.search(q).Entries(), nil) }

// finds checks which records each question finds, and in what order.
func (f fixture) finds(want map[string]string) {
	f.t.Helper()
	for question, keys := range want {
		if got := f.found(Question{Text: question}); got != keys {
			f.t.Errorf("%q finds %q, want %q", question, got, keys)
		}
	}
}

func (f fixture) forget(key string) {
	_, err := f.m.Forget(f.t.Context(), []string{string(f.ids[key])})
	f.Check(err)
}

func messageIn(session, key, words string) gitstore.Record {
	return gitstore.Record{Kind: gitstore.Message, Session: session, Key: key, Text: words}
}

func turnIn(session, key string, steps ...turn.Step) gitstore.Record {
	detail, _ := json.Marshal(turn.Detail{Steps: steps}) // steps always encode
	return gitstore.Record{Kind: gitstore.Turn, Origin: gitstore.Agent, Session: session, Key: key, Text: "a turn", Detail: detail}
}

func TestSearch(t *testing.T) {
	f := newFixture(t,
		decision("aside", "The nightly export reads each invoice, totals its lines, and skips the cache for a new customer"),
		decision("best", "Cache the cached totals"),
		decision("fair", "Invoices are cached for a day"),
		decision("speed", "Optimize the report"),
		decision("dates", "Dates are UTC"),
	)
	for _, c := range []struct {
		name     string
		question Question
		want     string
	}{
		{"best first", Question{Text: "caching"}, "best fair aside"},
		{"a limit keeps the best", Question{Text: "caching", Filter: Filter{Limit: 1}}, "best"},
		{"all words, then any", Question{Text: "cached invoice"}, "fair aside best"},
		{"all words only", Question{Text: "cached invoice", AllWords: true}, "fair aside"},
		{"a sentence", Question{Text: "is the invoice export cached?"}, "aside fair best"},
		{"an unknown word", Question{Text: "dates in Kafka"}, "dates"},
		{"spelling", Question{Text: "optimise"}, "speed"},
		{"the start of a word", Question{Text: "invo"}, "fair aside"},
		{"another kind", Question{Text: "dates", Filter: Filter{Kinds: []gitstore.Kind{gitstore.Lesson}}}, ""},
		{"only common words", Question{Text: "are"}, "dates fair"},
		{"no words", Question{Text: "?!"}, ""},
		{"an unfinished word", Question{Text: "ut"}, ""},
		{"the same, while typing", Question{Text: "ut", Typing: true}, "dates"},
	} {
		if got := f.found(c.question); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSearchReadsNamesAndScripts(t *testing.T) {
	newFixture(t,
		decision("camel", "refreshAccessToken must run only once"), decision("prose", "Refresh the access token"),
		decision("snake", "Cap retry_count"), decision("site", "Mirror to github"),
		decision("c", "The driver is in C."), decision("c++", "The engine is in C++17"), decision("c#", "The editor is in C#"),
		decision("chinese", "我们决定用整数保存金额"), decision("japanese", "タイムアウトは三十秒にする"), decision("cat", "猫が好き"),
	).finds(map[string]string{
		"access token": "prose camel", "refreshAccessToken": "camel prose", "refreshaccesstoken": "camel",
		"retryCount": "snake", "count": "snake", "GitHub": "site",
		"C": "c", "c++": "c++", "C#?": "c#", "ｇｉｔｈｕｂ": "site",
		"金额是怎么保存的？": "chinese", "タイムアウトは何秒ですか": "japanese", "猫は？": "cat", "额": "chinese",
	})
}

func TestSearchTriesTheNearestWord(t *testing.T) {
	f := newFixture(t, decision("paging", "Pagination is by key2026"), decision("slip", "Name it walrus"), decision("cars", "Count cars"))
	f.forget("slip")
	for question, want := range map[string]string{
		"pagniation": "paging [{pagniation pagination}]", "pagination": "paging []",
		"key2027": " []", "cats": " []", "walrsu": " []", "walrsu cars": "cars []",
	} {
		found := f.search(Question{Text: question})
		if got := fmt.Sprint(f.keys(found.Entries(), nil), " ", found.Corrections); got != want {
			t.Errorf("%q gives %q, want %q", question, got, want)
		}
	}
}

func TestADecisionRanksAboveTalk(t *testing.T) {
	newFixture(t,
		decision("decided", "After a long comparison of what the three vendors offer and charge, mail goes out through Postmark"),
		messageIn("s", "talk", "Postmark, Postmark! Try Postmark for bounces"),
	).finds(map[string]string{"postmark": "decided talk", "postmark price": "decided talk", "postmark bounces": "talk decided"})
}

func TestTheRestOfATurnAndOfASessionSpeakForAPassage(t *testing.T) {
	// With nothing else to go by, the newest would come first.
	newFixture(t,
		turnIn("a", "backed", turn.Step{Said: "The lock is stale"}, turn.Step{Read: "deploy.sh"}),
		turnIn("a", "bare", turn.Step{Said: "The lock was stale"}),
	).finds(map[string]string{"stale lock deploy kafka": "backed bare"})

	f := newFixture(t,
		messageIn("a", "backed", "The lock is stale"), messageIn("a", "topic", "Please look at how we deploy all of the services at night"),
		messageIn("b", "bare", "The lock is held"),
	)
	if got := strings.Fields(f.found(Question{Text: "lock deploy"})); slices.Index(got, "backed") > slices.Index(got, "bare") {
		f.t.Errorf("got %v", got)
	}
}

func TestARequestSpeaksForItsReply(t *testing.T) {
	request := messageIn("a", "request", "Why does it hang on deploy?")
	reply := turnIn("a", "reply", turn.Step{Said: "The lock is stale"})
	request.Time = time.Now().Add(-time.Hour)
	reply.Time = request.Time
	newFixture(t, request, reply, turnIn("a", "later", turn.Step{Said: "The lock is held"})).
		finds(map[string]string{"lock deploy": "request reply later"})
}

func TestASentenceIsSearchedByItsSubject(t *testing.T) {
	newFixture(t,
		messageIn("a", "answer", "We chose Postmark"), messageIn("b", "grammar", "Even though"),
		messageIn("c", "framing", "As mentioned"), messageIn("d", "other", "Choose well, and then tidy up whatever is left of the old code"),
	).finds(map[string]string{"what did we choose, even though I mentioned it?": "answer other framing"})
}

func TestAHitGoesOnPastItsMatch(t *testing.T) {
	problem := strings.Repeat("Nothing of note. ", 20) + "Then there is the flaky test."
	cause := "It races with the cleanup. " + strings.Repeat("That is all. ", 20)
	f := newFixture(t, turnIn("s", "turn", turn.Step{Said: problem + "\n\n" + cause}))
	if got := f.search(Question{Text: "flaky"}).Hits[0].Excerpt; !strings.Contains(got, "flaky test. It races with the cleanup.") {
		t.Errorf("got %q", got)
	}
}

func TestAVeryLongListKeepsItsBest(t *testing.T) {
	var many []gitstore.Record
	for i := range 3 * shortlistFor(1) {
		many = append(many, messageIn("s", "other", fmt.Sprint("One more timeout in the nightly run number ", i)))
	}
	many[len(many)/2] = messageIn("s", "best", "Timeout")
	if got := newFixture(t, many...).found(Question{Text: "timeout", Filter: Filter{Limit: 1}}); got != "best" {
		t.Errorf("got %q", got)
	}
}

func TestOneSessionDoesNotFillTheList(t *testing.T) {
	f := newFixture(t, messageIn("quiet", "other", "Somewhere in the middle of all this there was also a timeout"))
	for i := range 10 {
		f.add(messageIn("loud", "same", fmt.Sprint("Timeout ", i)), messageIn("loud", "twice", "Timeout 0"))
	}
	if got := f.found(Question{Text: "timeout", Filter: Filter{Limit: 3}}); !strings.Contains(got, "other") {
		t.Errorf("got %q", got)
	}
	if hits := f.search(Question{Text: "timeout"}).Hits; len(hits) != 11 {
		t.Errorf("got %d hits, want each text once", len(hits))
	}
}

func TestAHitShowsItsBestPassage(t *testing.T) {
	filler := strings.Repeat("Nothing of note happened here. ", 15) + "\n\n"
	f := newFixture(t, turnIn("s", "turn",
		turn.Step{Said: filler + "The pool leaks\nconnections on retry."},
		turn.Step{Ran: &turn.Run{Line: "go test ./...", Outcome: turn.Failed, Errors: []string{"zlib cache is corrupt"}}},
		turn.Step{Said: "Clearing it will help"},
		turn.Step{Edit: &turn.Edit{Path: "db/dialer.go"}},
		turn.Step{Report: "Kafka is unused"},
		turn.Step{Summary: "Paging was finished"},
	))
	for question, want := range map[string]string{
		"leaking pools": "the agent: The [pool] [leaks] connections on retry.",
		"zlib":          "the agent: $ go test ./... → failed: [zlib] cache is corrupt … Clearing it will help",
		"dialer.go":     "the agent: edited db/[dialer.go]",
		"kafka":         "a subagent: [Kafka] is unused",
		"paging":        "a compaction's summary: [Paging] was finished",
	} {
		hit := f.search(Question{Text: question}).Hits[0]
		marked := hit.Excerpt
		for _, m := range slices.Backward(hit.Matches) {
			marked = marked[:m.Start] + "[" + marked[m.Start:m.End] + "]" + marked[m.End:]
		}
		if got := Speaker(hit.Voice) + ": " + marked; got != want {
			t.Errorf("%q shows %q, want %q", question, got, want)
		}
	}
}

func TestAFactIsOneHitUntilItsSourceExpires(t *testing.T) {
	f := newFixture(t, decision("decision", "Amounts are cents"),
		messageIn("s", "message", "Mind the walrus"), turnIn("s", "turn", turn.Step{Said: "The heron is fixed"}))
	quotes := []gitstore.ID{f.ids["decision"], f.ids["message"], f.ids["turn"]}
	detail, err := json.Marshal(EntryDetail{Quotes: quotes})
	f.Check(err)
	withIDs := "- " + Quote(quotes[0], "Amounts are cents") + "\n- " + Quote(quotes[1], "User: Mind the walrus") +
		"\n- " + Quote(quotes[2], "Agent: The heron is fixed") + "\n- [ ] Feed the otter"
	f.add(
		gitstore.Record{Kind: gitstore.LogEntry, Session: "s", Key: "log", Text: withIDs, Detail: detail},
		gitstore.Record{Kind: gitstore.LogEntry, Session: "old", Key: "old-log", Text: "- User: Mind the zebra\n- Agent: The okapi is fixed"},
	)
	f.finds(map[string]string{"cents": "decision", "walrus": "message", "heron": "turn", "otter": "log", "zebra": "old-log", "okapi": "old-log"})
	if got := f.found(Question{Text: "walrus", Filter: Filter{Kinds: []gitstore.Kind{gitstore.LogEntry}}}); got != "log" {
		t.Errorf("among log entries alone: got %q", got)
	}

	f.add(messageIn("old", "filled", "Mind the zebra"), turnIn("old", "filled-turn", turn.Step{Said: "The okapi is fixed"}))
	f.finds(map[string]string{"zebra": "filled", "okapi": "filled-turn"})

	f.forget("filled")
	later := time.Now().Add(time.Hour)
	f.Check(f.m.Expire(t.Context(), later, later))
	f.finds(map[string]string{"cents": "decision", "walrus": "log", "heron": "log", "okapi": "old-log", "zebra": ""})
}

func TestWhatRepeatsForgottenTextIsNotFound(t *testing.T) {
	slip := decision("slip", "Name it narwhal")
	slip.Session = "s"
	f := newFixture(t, slip, messageIn("s", "secret", "The door code is walrus"), messageIn("s", "word", "hunter2"), turnIn("s", "turn",
		turn.Step{Summary: `The user said: "the door code is walrus".`},
		turn.Step{Said: "I tried hunter2"},
		turn.Step{Ran: &turn.Run{Line: "make lint && git know decide 'Name it narwhal'"}},
	))
	f.finds(map[string]string{"walrus": "secret turn", "narwhal": "slip", "lint": "turn"})
	f.forget("secret")
	f.forget("slip")
	f.forget("word")
	f.finds(map[string]string{"walrus": "", "narwhal": "", "hunter2": "", "lint": "turn"})
}

func TestSearchReadsAcrossBlocks(t *testing.T) {
	f := newFixture(t, decision("first", "Mind the walrus"))
	f.finds(map[string]string{"walrus": "first"})
	var many []gitstore.Record
	for i := range index.BlockRows {
		many = append(many, messageIn("s", fmt.Sprint(i), fmt.Sprint("Note n", i, "x")))
	}
	f.add(append(many, decision("last", "Mind the walrus"))...)
	f.finds(map[string]string{"walrus": "last first", "n0x": "0", "n2045x": "2045", "n2046x": "2046", "n2047x": "2047"})
}
