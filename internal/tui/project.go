package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/snapshot"
)

func readProject(ctx context.Context, m *app.App, _ selection) (*page, error) {
	project, err := m.Project(ctx)
	if err != nil {
		return nil, err
	}
	p := &page{title: project.Name}
	addTask(p, project)
	item := func(i memory.Item) (span, []span) { return bullet(text(i.Text), remark(i.By)) }
	addList(p, "Goals", project.Goals, item)
	addList(p, "Rules", project.Rules, item)
	if len(project.Goals)+len(project.Rules) == 0 {
		p.section("Goals and rules")
		p.markdown("None yet. Add one with `/update --goal TEXT` or `--rule TEXT`, or `/edit` them all.")
	}
	if len(project.Stack) > 0 {
		p.section("Stack")
		p.add(text(strings.Join(memory.Texts(project.Stack), ", ")))
	}
	skipped, skippedErr := m.SkippedNotice(ctx)
	if skipped != "" {
		p.gap()
		p.add(warning(skipped))
	}
	p.aside, err = readLatest(ctx, m)
	return p, errors.Join(err, skippedErr)
}

func addTask(p *page, project memory.Project) {
	p.section("Task")
	if task := project.Task; task == nil {
		p.markdown("None yet. Set one with `/update --task TEXT`.")
	} else {
		id, about := "", []string{task.Status}
		if task.ID != "" {
			id = "[" + task.ID + "] "
		}
		if task.By != "" {
			about = append(about, task.By)
		}
		p.add(name(id), strong(task.Text), remark(about...))
	}
	const width, lastDone = 20, 5
	done, all := len(project.Done), len(project.Done)+len(project.Pending)
	if all > 0 {
		p.add(good(strings.Repeat("━", width*done/all)), dim(strings.Repeat("─", width-width*done/all)), dim(fmt.Sprintf(" %d of %s", done, plain.Count(all, "step"))))
	}
	for _, step := range project.Done[max(0, done-lastDone):] {
		p.item(good("✓ "), dim(step.Text))
	}
	for _, step := range project.Pending {
		p.item(dim("○ "), text(step.Text))
	}
}

func readLatest(ctx context.Context, m *app.App) (*page, error) {
	latest, err := m.Recall.List(ctx, recall.Filter{Kinds: append(memory.FindingKinds(), gitstore.Snapshot), Limit: 25})
	p := &page{}
	p.section("Latest")
	for _, e := range latest {
		p.item(signOf(e), text(memory.OneLine(e.Text, "", 160)), remark(append(m.Remarks(e, nil), ago(e.Time))...))
	}
	if len(latest) == 0 {
		p.markdown("Nothing yet. Record a decision with `/decide TEXT -r REASON`.")
	}
	return p, err
}

func readBriefing(ctx context.Context, m *app.App, _ selection) (*page, error) {
	briefing, err := snapshot.Restore(ctx, m.Memory, snapshot.RestoreOptions{})
	p := &page{title: fmt.Sprintf("After a compaction: %s tokens, %s characters", thousands(briefing.Tokens), thousands(plain.Len(briefing.Text)))}
	if briefing.LeftOut > 0 {
		p.title += ", " + thousands(briefing.LeftOut) + " left out"
	}
	p.printed(briefing.Text)
	return p, err
}
