package text

import (
	"strings"
	"sync"
)

// baseForms undoes what a stemmer cannot. A question asks "what did we choose?",
// and its answer says "we chose". Forms that are other words too, such as left, bit and go, are not here.
var baseForms = sync.OnceValue(func() map[string]string {
	const forms = `become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught child:children
		choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt find:found
		fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given grow:grew,grown hang:hung
		hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lose:lost make:made mean:meant meet:met override:overrode,overridden
		overwrite:overwrote,overwritten pay:paid rebuild:rebuilt rerun:reran rewrite:rewrote,rewritten ride:rode run:ran say:said
		see:saw,seen sell:sold send:sent sleep:slept speak:spoke,spoken spend:spent take:took,taken teach:taught tell:told think:thought
		throw:threw,thrown understand:understood wake:woke wear:wore,worn write:wrote,written`
	bases := map[string]string{}
	for verb := range strings.FieldsSeq(forms) {
		base, others, _ := strings.Cut(verb, ":")
		for form := range strings.SplitSeq(others, ",") {
			bases[form] = base
		}
	}
	return bases
})
