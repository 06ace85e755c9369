package deliver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/agent"
)

// roomFor has space for texts of this many bytes in all, with their separators.
func roomFor(bytes int) agent.Room {
	return agent.Room{Size: bytes + len(refusal), Cost: func(text string) int { return len(text) }}
}

func TestTextsShareOneBudgetAndAreGivenWhole(t *testing.T) {
	for _, c := range []struct {
		room        int
		alone       bool
		texts, want string
	}{
		{10, false, "aaa bbb", "aaa\n\nbbb\n"},
		{9, false, "aaa bbb c", "aaa\n\nc\n"},
		{4, false, "aaa", ""},
		{4, true, "aaa b", "aaa\n"},
		{4, true, "b aaa", "b\n"},
	} {
		room := roomFor(c.room)
		if c.alone {
			room.FitsAlone = func(string) bool { return true }
		}
		d := New(room)
		for _, text := range strings.Fields(c.texts) {
			if added := d.Add(text, text); added != d.Has(text) {
				t.Errorf("%+v: the ledger is wrong about %q", c, text)
			}
		}
		if got := d.Reply().Text; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestWhatIsReservedIsKeptForItsPart(t *testing.T) {
	d := New(roomFor(100))
	part := d.Put("", "way", 60)
	if d.Add(strings.Repeat("x", 40)) || !d.Add(strings.Repeat("y", 30)) {
		t.Fatal("another text may take only the room that is not reserved")
	}
	fitted := d.Fit(part, strings.Repeat("word ", 100))
	if len(fitted) < 40 || !strings.HasSuffix(fitted, "…") || d.Left() < 0 {
		t.Errorf("got %q, which leaves %d", fitted, d.Left())
	}
	if rest := d.Fit(part, strings.Repeat("word ", 100)); rest != "" {
		t.Errorf("got %q when there was no room", rest)
	}
}

func TestTheLedgerForgetsWhatTheAgentForgets(t *testing.T) {
	for name, c := range map[string]struct {
		then  func(*Delivery)
		given bool
		fires int
	}{
		"the next call": {func(*Delivery) {}, true, 2},
		"a compaction":  {func(d *Delivery) { d.NewWindow(0) }, false, 2},
		"a new session": {func(d *Delivery) { d.NewSession() }, false, 0},
	} {
		path := filepath.Join(t.TempDir(), "ledger")
		for _, change := range []func(*Delivery){
			func(d *Delivery) { d.Add("text", "key") },
			func(d *Delivery) { d.Fires = map[string]int{"way": 2} },
			c.then,
		} {
			d := New(roomFor(100))
			d.Load(path)
			change(d)
			if err := d.Save(path); err != nil {
				t.Fatal(err)
			}
		}
		d := New(roomFor(100))
		d.Load(path)
		if d.Has("key") != c.given || d.Fires["way"] != c.fires {
			t.Errorf("after %s: got %+v", name, d.Ledger)
		}
	}
}

func TestACallIsNotRefusedUnlessTheLedgerKnows(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte("{damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	d := New(roomFor(100))
	d.Load(file)
	d.Refuses = d.Add("gate", "key")
	if reply := d.Reply(); !reply.Refuse || !strings.HasPrefix(reply.Text, refusal) {
		t.Errorf("got %+v", reply)
	}
	if err := d.Save(filepath.Join(file, "ledger")); err == nil || d.Reply().Refuse {
		t.Errorf("got %v and %+v", err, d.Reply())
	}
}
