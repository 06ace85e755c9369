package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// A form is what a setting's value must look like.
type form struct{ name, pattern string }

var (
	anyText  = form{"a text", `.*`}
	onOrOff  = form{"true or false", `(?i)true|yes|on|1|false|no|off|0`}
	positive = form{"a whole number above 0", `\+?0*[1-9]\d*`}
	amount   = form{"a number", `\$?(\d+\.?\d*|\.\d+)`}
	hour     = form{"an hour from 0 to 24", `0*(1?\d|2[0-3])(\.\d*)?|24(\.0*)?|\.\d+`}
	address  = form{"an http or https address, such as http://localhost:11434/v1", `(?i)https?://[^/?#\s]+([/?#].*)?`}
	fit      = form{`a positive slope and an intercept, such as "26.7 -7.8"`, `\+?(0*[1-9]\d*\.?\d*|0*\.0*[1-9]\d*)([eE][-+]?\d+)?[\s,]+[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`}
)

// forms has every setting. A test compares it with the keys in the source and in docs/settings.md.
var forms = map[string]form{
	"know.autoPush": onOrOff, "know.budget": positive, "know.remote": anyText, "know.trustTeam": onOrOff,
	"know.retention": {"days (90), a length of time (2 weeks) or never", `(?i)\d.*|yesterday|never`},

	"know.compileAfter": hour, "know.distill": onOrOff, "know.knowledgeBudget": amount, "know.maxCalls": amount, "know.maxDollars": amount,
	"know.model": anyText, "know.modelName": anyText, "know.modelTimeout": positive, "know.shareArticles": onOrOff,

	"know.embeddings": address, "know.embeddingsCalibration": fit, "know.embeddingsModel": anyText, "know.embeddingsTimeout": positive,
	"know.think": onOrOff, "know.ways": onOrOff,
}

// checkSettings finds the slips that nothing else reports: a misspelt key is never read, and a misspelt true is false.
func (e *exam) checkSettings(context.Context) error {
	names := slices.Collect(maps.Keys(forms))
	for _, key := range e.config.Keys() {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		if i < 0 {
			e.report(Warning, "%s is not a setting of this version", key)
			continue
		}
		name, value := names[i], strings.TrimSpace(e.config.Get(key))
		if want := forms[name]; value != "" && !plain.Pattern(`^(?s:`+want.pattern+`)$`)().MatchString(value) {
			e.report(Fault, "%s is %q, but must be %s", name, value, want.name).Advice = "set it with `git config " + name + " VALUE`"
		}
	}
	e.clean("%s set", plain.Count(len(e.config.Keys()), "key"))
	return nil
}
