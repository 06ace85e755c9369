package knowledge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// citable is what a model was given, which is all that it may cite.
type citable struct {
	articles *shelf
	sources  map[string]string // how each name is cited
	material string
}

var (
	// Code and [[links]] are matched only to be passed over.
	bracketed = plain.Pattern("``[^\n]*?``|`[^`\n]*`|\\[\\[[^\\[\\]\n]+\\]\\]|!?\\[([^\\[\\]\n]+)\\](?:\\(([^()\n]*)\\))?")
	likeAnID  = plain.Pattern(`^[DXLEM][0-9a-hjkmnp-tv-z]{5,26}$`)
)

// isPage tells the name of a page, real or invented, from that of a file or a site.
func (c citable) isPage(name string) bool {
	folder, _, nested := strings.Cut(strings.ToLower(pageName(name)), "/")
	return nested && (slices.Contains([]string{concepts, connections, answers}, folder) || folder+"/" == dailyFolder || c.articles.resolve(name) != "")
}

// isID tells an id, real or invented, from a word that the model has read.
func (c citable) isID(name string) bool {
	return c.sources[name] != "" || likeAnID().MatchString(name) &&
		(strings.ContainsAny(name, "0123456789") || !strings.Contains(strings.ToLower(c.material), strings.ToLower(name)))
}

// check takes a model's text and citations into an answer, without those that lead nowhere.
func (c citable) check(reply modelAnswer, answer *Answer) {
	cite := func(name, label string) string {
		found := cmp.Or(c.sources[strings.Trim(name, "[]")], c.sources[pageName(name)], c.articles.guess(name))
		switch answer.Citations = distinct(append(answer.Citations, found)); {
		case found == "":
			answer.Dropped = distinct(append(answer.Dropped, oneLine(pageName(name), 100)))
			return strings.TrimSpace(label + " (no such source)")
		case strings.Contains(found, "/"):
			return linkTo(found)
		}
		return "[" + found + "]"
	}
	text := rewriteLinks(plain.Text(reply.Answer), func(l link, _ string) string { return cite(l.target, l.label) })
	text = markdown.ReplaceInProse(text, "[", bracketed(), func(match string) string { return c.rewrite(match, cite) })
	for _, name := range first(reply.Citations, 40) {
		cite(name, "")
	}
	answer.Text = markdown.Closed(strings.TrimSpace(plain.Clip(text, 40000)))
}

// rewrite cites [name], [name, name] and [label](page), and leaves whatever else is in brackets.
func (c citable) rewrite(match string, cite func(name, label string) string) string {
	parts := bracketed().FindStringSubmatch(match)
	if parts == nil || parts[1] == "" || match[0] == '!' {
		return match
	}
	if label, target := parts[1], parseLink(parts[2]).target; strings.HasSuffix(match, ")") {
		if !c.isPage(target) {
			return match
		} else if c.isPage(label) {
			label = ""
		}
		return strings.TrimSpace(label + " " + cite(target, ""))
	}
	names := strings.Split(strings.ReplaceAll(parts[1], ";", ","), ",")
	for i, name := range names {
		if names[i] = parseLink(name).target; !c.isPage(names[i]) && !c.isID(names[i]) {
			return match
		}
	}
	for i, name := range names {
		names[i] = cite(name, "")
	}
	return strings.Join(names, " ")
}
