package imports

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/knowhook"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// knowhook has its decisions committed, and its other files ignored. Their records are shared and private likewise.
type knowhookRecord struct {
	gitstore.Record
	private bool
}

func (im *importer) readKnowhook(name string) {
	var read func(name, text string) error
	switch inDir := strings.TrimPrefix(name, knowhookDirOf(name)+"/"); {
	case inDir == knowhook.DecisionsFile:
		read = im.readKnowhookDecisions
	case inDir == knowhook.SessionFile, path.Dir(inDir) == knowhook.SnapshotsDir && path.Ext(name) == ".json":
		read = im.readKnowhookSnapshot
	case inDir == knowhook.MapFile:
		im.leaveOut(name, "a cache; `git know map` reads the code itself")
		return
	default:
		im.leaveOut(name, "not one of knowhook's files")
		return
	}
	const limit = 16 << 20
	text, err := plain.ReadText(im.tree, name, limit)
	if err == nil {
		err = read(name, text)
	}
	if err != nil {
		im.fail(name, err)
		return
	}
	im.took(name)
}

func (im *importer) fromKnowhook(kind gitstore.Kind, name, part, text string, when time.Time) knowhookRecord {
	r := fromFile(kind, "knowhook", knowhookPrefix+im.source(name)+partMark+part, when)
	r.Text = plain.Clip(text, memory.MaxText)
	return knowhookRecord{Record: r}
}

func (im *importer) readKnowhookDecisions(name, text string) error {
	decisions, err := knowhook.Decisions(text)
	for _, d := range decisions {
		if d.Description == "" {
			im.leaveOut(name, fmt.Sprintf("only %.20q, which has no text", d.ID))
			continue
		}
		// Its ids count up, so two branches may have given out the same one.
		part := plain.Clip(d.ID, 40) + " " + d.Timestamp.UTC().Format(time.RFC3339Nano)
		r := im.fromKnowhook(gitstore.Decision, name, part, d.Description, cmp.Or(d.Timestamp.Time, im.added[name], time.Now()))
		reason := strings.TrimSpace(d.Reasoning)
		if d.Status != knowhook.Active {
			r.Kind = gitstore.Rejection
		}
		if d.Status == knowhook.Superseded { // it names no successor that could replace it
			reason = memory.OneLine("superseded", "", 0, reason)
		}
		r.Reason = plain.Clip(reason, memory.MaxText)
		im.knowhook = append(im.knowhook, r)
	}
	return err
}

func (im *importer) readKnowhookSnapshot(name, text string) error {
	s, err := knowhook.ReadSnapshot(text)
	if err != nil {
		return err
	}
	var files []string
	for _, touched := range s.Touched {
		if file := im.touchedFile(touched.Path); file != "" {
			files = append(files, file)
		}
	}
	files = asAnchors(files)
	said := "knowhook: " + plain.Count(len(files), "file") + " touched"
	if task := plain.Line(s.Task.Description); task != "" {
		said += ", for " + task
	}
	r := im.fromKnowhook(gitstore.Snapshot, name, "snapshot", said, s.Timestamp.Time)
	r.Files, r.Global, r.private = files, false, true
	trigger := "manual"
	if s.Trigger == "pre_compact" {
		trigger = "compaction"
	}
	if r.Detail, err = json.Marshal(map[string]any{"trigger": trigger, "pending": s.Pending, "done": s.Done}); err != nil {
		return err
	}
	im.knowhook = append(im.knowhook, r)
	for _, approach := range s.Rejected {
		if approach = plain.Line(approach); approach != "" { // later snapshots repeat it, so it belongs to their folder
			r := im.fromKnowhook(gitstore.Rejection, path.Dir(name), plain.Clip(approach, 200), approach, s.Timestamp.Time)
			r.private = true
			im.knowhook = append(im.knowhook, r)
		}
	}
	return nil
}

// touchedFile returns the repository's name for a path that knowhook noted, also if the project has moved since, or "".
func (im *importer) touchedFile(noted string) string {
	if name, inside := im.m.Repo.Rel(noted); inside && filepath.IsAbs(noted) {
		return name
	}
	for rest := strings.ReplaceAll(noted, `\`, "/"); rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		if im.paths[rest] {
			return rest
		}
	}
	return ""
}

func (im *importer) putKnowhook() {
	for _, r := range im.knowhook {
		im.revisions.put(r.Record, r.private)
	}
}
