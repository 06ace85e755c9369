package ways

import (
	_ "embed"
	"iter"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/text"
)

// How much a term says for a way. A sentence that scores evenOdds has a
// probability of 0.5: in a short one, a single rare word of the alias is enough.
const (
	evenOdds = 0.84

	aliasWeight   = 0.85 // in the description or the vocabulary
	repeatWeight  = 0.25 // there again
	nameWeight    = 0.25 // the name of the way's directory
	pairWeight    = 0.4  // two words that stand together in the alias too
	relatedWeight = 0.5  // a neighbour, in related.txt, of a word in the alias
	bodyWeight    = 0.5  // at most, for a word that the body keeps using

	inheritedWeight = 0.65 // what is left of a term that an ancestor has too
	crowding        = 0.25 // how fast a term loses worth as more ways use it

	usualAlias    = 30  // terms; each word of a longer alias says less
	usualBody     = 250 // likewise
	usualSentence = 4
	usualCatalog  = 100 // ways
	fillerWorth   = 0.1
	leastWeight   = 0.04 // below which a term is left out of the index
)

// A few ways cannot tell which words are rare, so a word's worth comes mostly
// from these lists, and the ways only lower it.
var (
	//go:embed common.txt
	commonText string
	//go:embed related.txt
	relatedText string
)

// lines yields the lines of an embedded list, without its comments.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

// rarities returns the worth of each common term. That of any other is 1.
func rarities(stems text.Stemmer) map[string]float64 {
	tiers := map[string]float64{"[filler]": fillerWorth, "[everyday]": 0.35, "[general]": 0.6}
	worth, tier := map[string]float64{}, 0.0
	for line := range lines(commonText) {
		if next, ok := tiers[line]; ok {
			tier = next
			continue
		}
		for _, term := range stems.Terms(line) {
			worth[term] = tier
		}
	}
	return worth
}

// neighbours returns, for each term, the terms that point to it.
func neighbours(stems text.Stemmer) map[string][]string {
	near := map[string][]string{}
	for line := range lines(relatedText) {
		heads, rest, _ := strings.Cut(line, ":")
		var pointers []string
		for phrase := range strings.FieldsSeq(heads + " " + rest) {
			pointers = append(pointers, strings.Join(stems.Terms(phrase), " "))
		}
		for phrase := range strings.FieldsSeq(heads) {
			head := strings.Join(stems.Terms(phrase), " ")
			near[head] = append(near[head], pointers...)
		}
	}
	return near
}

// An index has a line for each term, in order: the term, a tab, its worth, and
// three bytes for each way that it speaks for. It is searched as it is stored.
type index string

const (
	byteBase = ' ' // keeps numbers clear of the tab and the newline
	radix    = 200
)

func weightByte(weight float64) byte { return byteBase + byte(min(math.Round(weight*100), radix)) }

func byteWeight(b byte) float64 { return float64(b-byteBase) / 100 }

func count(terms []string) map[string]float64 {
	counts := map[string]float64{}
	for _, term := range terms {
		counts[term]++
	}
	return counts
}

// strengths returns how strongly each term belongs to a way.
func (e *entry) strengths(stems text.Stemmer, near map[string][]string) map[string]float64 {
	described, listed := stems.Terms(e.Description+" "+e.translation), stems.Terms(e.Vocabulary)
	alias, phrases := count(slices.Concat(described, listed)), count(slices.Concat(pairs(described), pairs(listed)))
	for _, term := range stems.Terms(path.Base(e.ID)) {
		alias[term] += 2
	}
	dilution := min(1, math.Pow(usualAlias/float64(len(alias)), 0.35))
	strength := map[string]float64{}
	for _, own := range []map[string]float64{alias, phrases} {
		for term, n := range own {
			for _, other := range near[term] {
				strength[other] += n
			}
		}
	}
	for term, n := range strength { // the more of a subject's words a way has, the more it is about that
		strength[term] = dilution * relatedWeight * min(1+(n-1)/5, 1.8)
	}
	for term, n := range alias {
		strength[term] = dilution * (aliasWeight + repeatWeight*min(n-1, 1) + nameWeight*min(max(n-2, 0), 1))
	}
	for phrase := range phrases {
		strength[phrase] = max(strength[phrase], dilution*pairWeight)
	}
	if !e.IsCheck {
		body := stems.Terms(e.body)
		half := 3 * max(0.5, float64(len(body))/usualBody) // the uses at which a word earns half of the weight
		for term, n := range count(body) {
			strength[term] += bodyWeight * n / (n + half) * max(0.3, 1-strength[term])
		}
	}
	return strength
}

type posting struct {
	way      int
	strength float64
}

// share is how much of a term is left to a way, beside the others that use it.
// A child's subject is what its parent does not already cover.
func (p posting) share(all []posting, entries []entry) float64 {
	strongest, inherited := p.strength, 1.0
	for _, other := range all {
		if rival := &entries[other.way]; !rival.IsCheck && !entries[p.way].IsCheck {
			if strongest = max(strongest, other.strength); other.strength >= p.strength*0.9 && entries[p.way].descendsFrom(&rival.Way) {
				inherited = inheritedWeight
			}
		}
	}
	return inherited * math.Pow(p.strength/strongest, 0.3)
}

func buildIndex(entries []entry) index {
	stems := text.Stemmer{}
	worth, near := rarities(stems), neighbours(stems)
	postings, claims := map[string][]posting{}, map[string]float64{}
	for i := range entries {
		if e := &entries[i]; e.hasAlias() && e.Off == "" {
			for term, strength := range e.strengths(stems, near) {
				if postings[term] = append(postings[term], posting{i, strength}); !e.IsCheck {
					claims[term] += min(1, strength*strength)
				}
			}
		}
	}
	if len(postings) == 0 {
		return ""
	}
	for term := range worth {
		if postings[term] == nil { // it gets a line for its worth alone
			postings[term] = []posting{}
		}
	}
	var out []byte
	for _, term := range slices.Sorted(maps.Keys(postings)) {
		rarity, common := worth[term]
		if !common {
			rarity = 1
		}
		out = append(append(out, term...), '\t', weightByte(rarity))
		rarity /= 1 + crowding*math.Log(max(1, claims[term]/2))
		for _, p := range postings[term] {
			if weight := rarity * p.strength * p.share(postings[term], entries); weight >= leastWeight {
				out = append(out, byteBase+byte(p.way/radix), byteBase+byte(p.way%radix), weightByte(weight))
			}
		}
		out = append(out, '\n')
	}
	return index(out)
}

// A postingList is the ways that one term speaks for.
type postingList string

func (list postingList) all() iter.Seq2[int, float64] {
	return func(yield func(way int, weight float64) bool) {
		for rest := list; len(rest) >= 3; rest = rest[3:] {
			way := int(rest[0]-byteBase)*radix + int(rest[1]-byteBase)
			if !yield(way, byteWeight(rest[2])) {
				return
			}
		}
	}
}

func (ix index) weight(term string, way int) float64 {
	_, postings := ix.find(term)
	for other, weight := range postings.all() {
		if other == way {
			return weight
		}
	}
	return 0
}

// find returns a term's worth, and its postings.
func (ix index) find(term string) (worth float64, postings postingList) {
	for rest := string(ix); rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		switch key, data, _ := strings.Cut(line, "\t"); {
		case key == term:
			return byteWeight(data[0]), postingList(data[1:])
		case key < term:
			rest = after
		default:
			rest = rest[:start]
		}
	}
	return 1, ""
}

// score returns how much a sentence's terms say for each way.
func (ix index) score(terms []string, ways []Way) []float64 {
	scores, length, indexed := make([]float64, len(ways)), 0.0, 0.0
	for i := range ways {
		if ways[i].byMeaning() {
			indexed++
		}
	}
	all := slices.Concat(terms, pairs(terms))
	slices.Sort(all)
	for _, term := range slices.Compact(all) {
		worth, postings := ix.find(term)
		if !strings.Contains(term, " ") {
			length += math.Sqrt(worth)
		}
		for way, weight := range postings.all() {
			scores[way] += weight
		}
	}
	// A long sentence meets more words by chance, and the more so the more ways there are.
	usual := usualSentence * math.Pow(usualCatalog/min(max(indexed, 1), usualCatalog), 0.2)
	chance := math.Pow(max(1, length/usual), 0.7)
	for i := range scores {
		scores[i] /= chance
	}
	return scores
}

// probability maps a score to the scale of τ_s and τ_k.
func probability(score float64) float64 { return score * score / (evenOdds*evenOdds + score*score) }
