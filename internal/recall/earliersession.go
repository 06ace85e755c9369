package recall

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
)

// SessionMeantBy returns the id of the session that a reference clearly means, or "". That is never
// the present one, which is fresh if it has no past of its own yet. The caller runs [history.CatchUp] first.
func (r *Recall) SessionMeantBy(ctx context.Context, ref Reference, present session.Agent, fresh bool) (string, error) {
	switch {
	case len(ref.Topic) > 0:
		return r.sessionAbout(ctx, ref, present)
	case !ref.From.IsZero():
		return r.sessionOfDays(ctx, ref, present)
	case ref.Latest && (fresh || !ref.MayBePresent):
		last, _, err := history.LastSession(ctx, r.m, present)
		return last.Session, err
	}
	return "", nil
}

func (r *Recall) sessionOfDays(ctx context.Context, ref Reference, present session.Agent) (string, error) {
	const recent = 50
	list, err := history.Sessions(ctx, r.m, history.Filter{Since: ref.From, Limit: recent})
	sessions := slices.DeleteFunc(list.Sessions, func(s history.Session) bool {
		return s.ID == present.Session || s.Started.After(ref.To)
	})
	if len(sessions) == 0 || (len(sessions) > 1 && !ref.Latest) {
		return "", err
	}
	return sessions[0].ID, err
}

func (r *Recall) sessionAbout(ctx context.Context, ref Reference, present session.Agent) (string, error) {
	hits, err := r.hitsOnTopic(ctx, ref.Topic)
	if err != nil {
		return "", err
	}
	isPresent := func(hit Hit) bool { return hit.Session == present.Session }
	if ref.MayBePresent && slices.ContainsFunc(hits, isPresent) {
		return "", nil
	}
	hits = slices.DeleteFunc(hits, isPresent)
	// People misremember the day, so it only chooses among several.
	isOfOtherDays := func(hit Hit) bool { return hit.Time.Before(ref.From) || hit.Time.After(ref.To) }
	if ofDays := slices.DeleteFunc(slices.Clone(hits), isOfOtherDays); len(ofDays) > 0 {
		hits = ofDays
	}
	return r.clearlyFirst(ctx, hits, text.TermsOfWords(ref.Topic))
}

// hitsOnTopic returns the messages and turns that have most of a topic's words in one passage.
func (r *Recall) hitsOnTopic(ctx context.Context, topic []string) ([]Hit, error) {
	const maxHits = 20
	filter := Filter{Kinds: []gitstore.Kind{gitstore.Message, gitstore.Turn}, Private: true, Limit: maxHits}
	result, err := r.Search(ctx, Question{Text: strings.Join(topic, " "), Filter: filter})
	terms := text.TermsOfWords(topic)
	return slices.DeleteFunc(result.Hits, func(hit Hit) bool {
		_, onlyRefers := ReferenceIn(hit.Text, time.Now()) // as the present prompt does
		return onlyRefers || !hasMostOf(hit.Excerpt, terms)
	}), err
}

func hasMostOf(s string, terms text.Terms) bool { return 3*terms.FoundIn(s) >= 2*len(terms) }

// clearlyFirst returns the latest session with a topic in its title, or else one that has most of the hits.
func (r *Recall) clearlyFirst(ctx context.Context, hits []Hit, topic text.Terms) (string, error) {
	const maxSessions = 6 // a topic of more is no particular session's
	counts := map[string]int{}
	for _, hit := range hits {
		counts[session.ParseAgent(hit.Session).Session]++
	}
	if len(counts) > maxSessions {
		return "", nil
	}
	var titled history.Session
	busiest := ""
	for id, count := range counts {
		s, err := history.FindSession(ctx, r.m, id)
		if err != nil {
			return "", err
		}
		if hasMostOf(s.Title, topic) && s.Ended.After(titled.Ended) {
			titled = s
		}
		isPassingMention := len(topic) == 1 && count == 1
		if 3*count >= 2*len(hits) && !isPassingMention {
			busiest = id
		}
	}
	return cmp.Or(titled.ID, busiest), nil
}
