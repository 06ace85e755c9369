package history

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// Judge takes in the summariser's block at a compaction, or that there was none.
// Its choice of messages goes to the agent's journal, and its findings become inferred records.
func Judge(ctx context.Context, m *memory.Memory, j *session.Journal, block *session.Block) error {
	stored, err := activityToJudge(ctx, m, j.Agent, block)
	if err != nil {
		return err
	}
	if err := j.ReadTranscript(ctx); err != nil {
		return err
	}
	events, err := j.Events()
	if err != nil {
		return err
	}
	activity := stored.Fold(events)
	if from := j.State.TookUp; from.Session != "" && block != nil { // whose messages its briefings quote too
		taken, err := Activity(ctx, m, from)
		if err != nil {
			return err
		}
		activity.Said = append(taken.Said, activity.Said...)
	}
	if block != nil && block.IsPasted(activity.Said) {
		block = nil
	}
	if block == nil && activity.Judgement.Task == "" { // nothing changes
		return nil
	}
	now := time.Now()
	judgement := activity.Judgement.After(block, activity.Said, now)
	if err := j.Report(session.Event{Time: now, Judged: &judgement}); err != nil {
		return err
	}
	if err := keepLasting(m, j, judgement, stored.Said); err != nil {
		return err
	}
	if block == nil || len(block.Findings) == 0 {
		return nil
	}
	var findings []memory.Finding
	for _, f := range block.Findings {
		findings = append(findings, memory.Finding{Kind: f.Kind, Text: f.Text, Reason: f.Reason, Files: anchorsOf(m, f.Paths, activity)})
	}
	return m.Write(ctx, func(d *memory.Draft) error {
		_, err := d.Infer(ctx, findings)
		return err
	})
}

// activityToJudge has every message that a summariser may have seen: those that were quoted, and all since one last answered.
func activityToJudge(ctx context.Context, m *memory.Memory, who session.Agent, block *session.Block) (session.Activity, error) {
	sifting := who.Sifting(m.Repo)
	stored, err := activityAfter(ctx, m, who, sifting)
	if err != nil || block == nil || len(block.Keep) == 0 || !stored.Judgement.Through.Before(sifting.Through) {
		return stored, err
	}
	sifting.Through = stored.Judgement.Through
	return activityAfter(ctx, m, who, sifting)
}

// keepLasting brings back the messages that were sifted out, and that a summariser has kept.
func keepLasting(m *memory.Memory, j *session.Journal, judgement session.Judgement, messages []session.Said) error {
	sifting := j.Agent.Sifting(m.Repo)
	before := len(sifting.Lasting)
	for _, said := range messages {
		if !said.Time.After(sifting.Through) && judgement.Of(said) == session.Kept && !slices.Contains(sifting.Lasting, said.ID) {
			sifting.Lasting = append(sifting.Lasting, said.ID)
		}
	}
	if len(sifting.Lasting) == before {
		return nil
	}
	return j.KeepSifting(sifting)
}

// anchorsOf returns those of a model's paths that are real. A bare name stands for the one file of that name that the agent touched.
func anchorsOf(m *memory.Memory, paths []string, activity session.Activity) (anchors []string) {
	const maxAnchors = 10
	for _, path := range paths[:min(len(paths), maxAnchors)] {
		file, err := m.AnchorOfFile(m.Repo.Root(), path)
		if err != nil || file == "." {
			continue
		}
		touched := slices.DeleteFunc(slices.Clone(activity.Files), func(f session.File) bool {
			return f.Path != file && !strings.HasSuffix(f.Path, "/"+file)
		})
		if _, err := os.Lstat(m.Repo.Abs(file)); err == nil {
			anchors = append(anchors, file)
		} else if len(touched) == 1 {
			anchors = append(anchors, touched[0].Path)
		}
	}
	return anchors
}
