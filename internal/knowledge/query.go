package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/text"
)

// What a question is answered from.
const (
	maxCatalogue     = 150 // rows of the index to pick from
	maxConsulted     = 8
	maxConsultedSize = 48000
)

// An Answer is the outcome of [Base.Query]: a model's text, or else passages.
type Answer struct {
	Question  string    `json:"question"`
	Text      string    `json:"answer"`
	Citations []string  `json:"citations"` // the paths of articles and the ids of records, all of which exist
	Dropped   []string  `json:"dropped"`   // what the model cited and had not been given
	Passages  []Passage `json:"passages"`
	Filed     string    `json:"filed"` // the path of the article that keeps the answer
	Model     string    `json:"model"`
	Dollars   float64   `json:"cost_usd"`
}

// Query answers a question. With no model it returns the best passages. With
// fileBack it keeps the answer as an article, if the model found one.
func (b *Base) Query(ctx context.Context, question string, fileBack bool) (Answer, error) {
	answer := Answer{Question: plain.Line(question), Citations: []string{}, Dropped: []string{}, Passages: []Passage{}}
	if err := memory.CheckText("question", question); err != nil {
		return answer, err
	}
	model, err := b.model()
	if err == nil && model == nil && fileBack {
		err = fmt.Errorf("there is no answer to file, since %w", ErrNoModel)
	}
	if err != nil {
		return answer, err
	}
	spent := b.spent
	var reply *modelAnswer
	if model == nil {
		answer.Passages, err = b.passages(ctx, answer.Question)
	} else {
		reply, err = b.answer(ctx, model, &answer)
	}
	if answer.Dollars = b.spent - spent; err != nil {
		return answer, errors.Join(err, b.bill(ctx))
	}
	for _, p := range answer.Passages {
		answer.Citations = distinct(append(answer.Citations, p.Source))
	}
	err = b.write(ctx, b.m, func(ctx context.Context, d *memory.Draft) (err error) {
		done := receipt{op: opQuery, text: answer.Question, Consulted: answer.Citations}
		if fileBack && reply != nil && reply.Answered && len(answer.Citations) > 0 {
			if answer.Filed, err = b.file(ctx, d, answer, reply); err != nil {
				return err
			}
			done.Created = []string{answer.Filed}
		}
		return done.addTo(d)
	})
	if !fileBack { // only the receipt is lost
		err = b.m.UnlessReadOnly(err)
	}
	return answer, unlessAnonymous(err)
}

type modelAnswer struct {
	Answered      bool
	Title, Answer string
	Citations     texts
	FollowUps     texts `json:"follow_ups"`
}

// answer fills in a model's answer. It calls none, and returns nil, if there is nothing to read.
func (b *Base) answer(ctx context.Context, model *llm.Model, answer *Answer) (*modelAnswer, error) {
	articles, err := b.pick(ctx, model, answer.Question)
	findings, findingsErr := b.recall.Nearest(ctx, answer.Question, 10, memory.FindingKinds()...)
	entries, entriesErr := b.recall.Search(ctx, recall.Question{ // and no turn, which is not for a model
		Text: answer.Question, Filter: recall.Filter{Kinds: kind(gitstore.LogEntry), Limit: 3},
	})
	if err := errors.Join(err, findingsErr, entriesErr); err != nil {
		return nil, err
	}
	sources := slices.DeleteFunc(append(findings, entries.Entries()...), func(e index.Entry) bool { return !mayConsult(e) })
	if len(articles)+len(sources) == 0 {
		return nil, nil
	}
	var reply modelAnswer
	var given citable
	b.progress("Asking %s", model.Name)
	err = b.withinContext(ctx, model, "answer", func(room int) (err error) {
		if given, err = b.answerPrompt(ctx, answer.Question, articles, sources, room); err != nil {
			return err
		}
		reply, err = ask[modelAnswer](ctx, b, model, "answer", given.material)
		return err
	})
	if err == nil && strings.TrimSpace(reply.Answer) == "" {
		err = fmt.Errorf("%s: %w: the answer is empty", model.Name, llm.ErrBadReply)
	}
	answer.Model = model.Name
	if err == nil {
		given.check(reply, answer)
	}
	return &reply, err
}

// mayConsult leaves out the findings that were made with --private, which no model is shown.
func mayConsult(source index.Entry) bool {
	if source.Kind == gitstore.LogEntry {
		return validLog(source.Key)
	}
	return !source.Private || source.Inferred
}

// answerPrompt returns the material for a question: as many of the articles and the sources as there is room for.
func (b *Base) answerPrompt(ctx context.Context, question string, articles []Article, sources []index.Entry, room int) (citable, error) {
	const leastWorthSending = 200
	var material prompt
	material.part("question", question)
	given := citable{articles: newShelf(), sources: map[string]string{}}
	share := room / 3 * 2 // the rest is for the sources
	for _, a := range articles {
		if left := share - material.size(); left >= leastWorthSending && material.size() < maxConsultedSize {
			material.article(a, left)
			given.articles.add(a.Path)
		}
	}
	for _, source := range sources {
		left := room - material.size()
		if left < leastWorthSending {
			break
		}
		if source.Kind == gitstore.LogEntry {
			source.Text = recall.Excerpt(source.Text, question, min(left, 4000))
			given.sources[source.Short], given.sources[source.Key] = source.Key, source.Key
			for _, id := range recall.DetailOf(source).Quotes {
				given.sources[id.Short()] = cmp.Or(given.sources[id.Short()], source.Key)
			}
		} else {
			source.Text, source.Reason = plain.Clip(source.Text, 1000), plain.Clip(source.Reason, 1000)
			given.sources[source.Short] = source.Short
		}
		if err := b.addSource(ctx, &material, source); err != nil {
			return given, err
		}
	}
	given.material = material.String()
	return given, nil
}

// pick chooses the articles to read. The model does, from the index, unless there are so few that it can read them all.
func (b *Base) pick(ctx context.Context, model *llm.Model, question string) ([]Article, error) {
	best, err := b.recall.Nearest(ctx, question, maxCatalogue*2/3, gitstore.Article)
	newest, newestErr := b.recall.Find(ctx, index.Query{Kinds: kind(gitstore.Article), Limit: maxCatalogue})
	catalogue := first(gather(slices.Concat(best, newest)), maxCatalogue)
	if err := errors.Join(err, newestErr); err != nil || len(catalogue) <= maxConsulted {
		return catalogue, err
	}
	var rows []string
	byPath := map[string]Article{}
	for _, a := range catalogue {
		rows, byPath[a.Path] = append(rows, a.row()), a
	}
	b.progress("Choosing articles with %s", model.Name)
	var reply struct{ Paths texts }
	err = b.withinContext(ctx, model, "pick", func(room int) (err error) {
		var material prompt
		material.part("question", question)
		material.part("index", strings.Join(rows[:howManyFit(rows, room, plain.Len)], "\n"))
		reply, err = ask[struct{ Paths texts }](ctx, b, model, "pick", material.String())
		return err
	})
	var picked []index.Entry
	for _, name := range reply.Paths {
		picked = append(picked, byPath[pageName(name)].Entry)
	}
	// A summary says little, so the best match of the whole text is read in any case.
	return gather(slices.Concat(first(picked, maxConsulted-1), first(best, 1))), err
}

// file keeps an answer as an article. The same question revises the same one.
func (b *Base) file(ctx context.Context, d *memory.Draft, answer Answer, reply *modelAnswer) (string, error) {
	portable := func(text string, limit int) string { return oneLine(redact.Text(b.m.Repo.Portable(text)), limit) }
	question := portable(answer.Question, memory.MaxText)
	where := path.Join(answers, cmp.Or(slugOf(strings.Join(first(text.Keywords(question), 8), " ")), "question"))
	var replaces []index.Entry
	for n, stem := 2, where; ; n++ {
		found, err := b.articlesAt(ctx, where)
		if err != nil {
			return "", err
		}
		if len(found) == 0 {
			break
		}
		if slices.Equal(text.Words(found[0].front.text("question")), text.Words(question)) {
			replaces = found[0].revisions()
			break
		}
		where = fmt.Sprintf("%s-%d", stem, n)
	}
	p := pageOf(newArticle(where, "", "", ""))
	p.edited, p.summary = true, oneLine(question, maxSummary)
	p.setLead("Q: "+cmp.Or(portable(reply.Title, 100), oneLine(question, 100)), question)
	p.front.setText("question", question)
	p.section("Answer").Text = asSection("Answer", b.m.Repo.Portable(answer.Text))
	for _, name := range answer.Citations {
		line := "- " + name
		if strings.Contains(name, "/") {
			line = "- " + linkTo(name)
		}
		if p.section("Sources Consulted").extend(line); strings.HasPrefix(name, dailyFolder) {
			p.addTo("sources", name+".md")
		} else if strings.Contains(name, "/") {
			p.addTo("consulted", name)
		}
	}
	for _, followUp := range first(reply.FollowUps, 5) {
		if text := rewriteLinks(portable(followUp, 300), func(l link, _ string) string { return l.target }); text != "" {
			p.section("Follow-Up Questions").extend("- " + text)
		}
	}
	p.front.setDate("filed", dayOf(time.Now()))
	sharing, err := b.sharing(ctx)
	if err != nil {
		return "", err
	}
	return where, b.revise(d, sharing, p.article(), replaces)
}
