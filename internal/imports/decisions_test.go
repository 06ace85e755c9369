package imports

import (
	"slices"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

type clone struct {
	*scratch.World
	t *testing.T
	m *memory.Memory
}

func newClone(t *testing.T, email string) clone {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	w.Git("config", "user.email", email)
	w.Git("commit", "-q", "--allow-empty", "-m", "Something of its own")
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	m, err := memory.Open(t.Context(), repo, memory.Actor{Origin: gitstore.Person})
	w.Check(err)
	t.Cleanup(func() { w.Check(m.Close()) })
	return clone{w, t, m}
}

func (c clone) put(name, status, decision string) {
	c.Write("adr/"+name+".md", "# Queue\nDate: 2024-01-02\nStatus: "+status+"\n## Decision\n"+decision+"\n")
}

// imports expects these decisions to be live afterwards, and a second import to write nothing.
func (c clone) imports(want ...string) {
	c.t.Helper()
	var tips []index.Tips
	for range 2 {
		_, err := Import(c.t.Context(), c.m, c.Path("adr"))
		c.Check(err)
		c.has(want...)
		tips = append(tips, c.m.Index.Tips())
	}
	if tips[0] != tips[1] {
		c.t.Error("the second import wrote something")
	}
}

func (c clone) has(want ...string) {
	c.t.Helper()
	live, err := c.m.Index.Find(c.t.Context(), index.Query{})
	c.Check(err)
	var got []string
	for _, e := range live {
		got = append(got, e.Text[len("Queue: "):])
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		c.t.Fatalf("%q are live, want %q", got, want)
	}
}

// meet adds the records of another clone, as a merge does.
func (c clone) meet(other clone) {
	theirs, err := other.m.Index.Find(c.t.Context(), index.Query{Ended: true})
	c.Check(err)
	c.Check(c.m.Write(c.t.Context(), func(d *memory.Draft) error {
		for _, e := range theirs {
			_, err := d.AddAsGiven(e.Record, false)
			c.Check(err)
		}
		return nil
	}))
}

func TestTeammatesEndWithOneCopy(t *testing.T) {
	early, late := newClone(t, "a@example.com"), newClone(t, "b@example.com")
	early.put("1-a", "accepted", "NATS")
	early.put("2-b", "accepted", "Retry")
	early.put("4-d", "accepted", "JSON")
	early.imports("JSON", "NATS", "Retry")
	for _, c := range []clone{early, late} {
		c.put("1-a", "superseded by 3", "NATS")
		c.put("2-b", "accepted", "Retry twice")
		c.put("3-c", "accepted", "Kafka")
		c.put("4-d", "accepted", "JSON")
		c.imports("JSON", "Kafka", "Retry twice")
	}
	early.meet(late)
	late.meet(early)
	early.has("JSON", "Kafka", "Retry twice")
	late.has("JSON", "Kafka", "Retry twice")

	// Those who imported different texts have both, until the next import.
	early.put("4-d", "accepted", "CBOR")
	early.imports("CBOR", "Kafka", "Retry twice")
	late.put("4-d", "accepted", "XML")
	late.imports("Kafka", "Retry twice", "XML")
	early.meet(late)
	early.imports("CBOR", "Kafka", "Retry twice")
}

func TestRecordsFollowTheirFile(t *testing.T) {
	c := newClone(t, "a@example.com")
	for range 3 {
		c.put("1-a", "accepted", "NATS")
		c.imports("NATS")
		c.put("1-a", "accepted", "Kafka")
		c.imports("Kafka")
		c.put("1-a", "deprecated", "Kafka")
		c.imports()
	}
	c.put("1-a", "accepted", "NATS")
	c.put("2-b", "proposed, supersedes 1", "SQS")
	c.imports("NATS")
	c.put("2-b", "accepted, supersedes 1", "SQS")
	c.imports("SQS")

	// A checkout that lacks the successor neither ends it nor revives what it replaced.
	c.Git("clean", "-qf", "adr/2-b.md")
	c.imports("SQS")
	c.put("3-renamed", "accepted, supersedes 1", "SQS")
	c.imports("SQS")

	// Two that supersede each other leave nothing.
	c.put("1-a", "superseded by 3", "NATS")
	c.put("3-renamed", "superseded by 1", "SQS")
	c.imports()
}
