package adr

import (
	"slices"
	"strings"
	"sync"

	"github.com/git-know/git-know/internal/text"
)

// The words here are English, and then Spanish, Portuguese, French, Italian, German, Dutch,
// the Scandinavian languages, Polish, Russian, Ukrainian, Turkish, Chinese, Japanese and Korean.

// phrases are separated by commas, and written as folded returns them. Where order matters, the best is first.
type phrases string

// folded is a text's words, so that two spellings of a heading or a status compare equal.
func folded(s string) string { return strings.Join(text.Words(s), " ") }

var listsOfPhrases sync.Map

func (p phrases) list() []string {
	if list, known := listsOfPhrases.Load(p); known {
		return list.([]string)
	}
	list := strings.Split(string(p), ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	listsOfPhrases.Store(p, list)
	return list
}

func (p phrases) has(phrase string) bool { return slices.Contains(p.list(), phrase) }

// atStartOf returns the longest phrase that some folded words start with, or "".
func (p phrases) atStartOf(words string) (longest string) {
	for _, phrase := range p.list() {
		rest, found := strings.CutPrefix(words, phrase)
		if found && (rest == "" || rest[0] == ' ') && len(phrase) > len(longest) {
			longest = phrase
		}
	}
	return longest
}

// The headings of sections.
const (
	outcomeHeadings  phrases = `decision outcome, resultado de la decisión, resultado da decisão, résultat de la décision, ergebnis der entscheidung, 决策结果, 決定結果`
	decisionHeadings         = outcomeHeadings + `, decision, decisions, the decision, our decision, final decision, decision made,
		decisions made, decision s, decision and rationale, decision rationale and consequences, decision and consequences,
		architecture decision, architectural decision, design decision, chosen option, chosen solution, decision summary, outcome,
		decisión, decisiones, decisión tomada, decisão, decisao, decisões, decisão tomada, décision, décisions, décision prise,
		decisione, decisioni, entscheidung, entscheidungen, beschluss, besluit, beslissing, beslut, beslutning,
		decyzja, decyzje, решение, решения, принятое решение, рішення, karar,
		决策, 决定, 決策, 決定, 决策内容, 決定事項, 決定内容, 意思決定, 결정, 결정 사항, 결정사항, 의사결정`
	// These stand for the decision in a record that has no such heading.
	proposalHeadings phrases = `proposed decision, resolution, solution, proposed solution, proposal, proposed design, proposed change,
		recommendation, conclusion, solución, propuesta, solução, proposta, lösung, 结论, 方案, 結論, 결론`
	reasonHeadings phrases = `rationale, justificación, justificativa, justification, motivazione, begründung, uzasadnienie,
		обоснование, gerekçe, 理由, 根拠, 근거, 이유`
	contextHeadings phrases = `context and problem statement, context, background, problem, problem statement, motivation,
		context and problem, contexto, contexto y problema, contexto e problema, contexte, contexte et problématique, contesto,
		kontext, kontext und problemstellung, hintergrund, achtergrond, bakgrund, bakgrunn, kontekst, контекст, bağlam,
		背景, 上下文, 背景与问题, コンテキスト, 文脈, 배경, 맥락, 컨텍스트`
	optionsHeadings phrases = `considered options, options considered, options, opciones consideradas, opções consideradas,
		options envisagées, opzioni considerate, betrachtete optionen, optionen, рассмотренные варианты, 検討した選択肢, 备选方案`
	argumentHeadings phrases = `pros and cons of the options, pros and cons`
	laterHeadings    phrases = `consequences, alternatives, alternatives considered, considered alternatives, references,
		consecuencias, consequências, conséquences, conseguenze, konsequenzen, gevolgen, konsekvenser, konsekwencje,
		последствия, наслідки, sonuçlar, 后果, 影响, 結果, 影響, 결과`
	contentHeadings = decisionHeadings + "," + proposalHeadings + "," + reasonHeadings + "," + contextHeadings + "," +
		optionsHeadings + "," + argumentHeadings + "," + laterHeadings
)

// The labels of fields, which may be headings too.
const (
	statusLabels phrases = `status, decision status, adr status, estado, estatus, situação, statut, état, stato,
		статус, durum, 状态, 狀態, ステータス, 状態, 상태`
	// A section of this name may as well be about a program's state.
	doubtfulStatusLabels phrases = `state, current status, stage, zustand, stan`
	dateLabels           phrases = `date, decision date, date decided, decided, fecha, data, datum, dato, дата, tarih, 日期, 日付, 決定日, 날짜, 일자`
	titleLabels          phrases = `title, título, titulo, titre, titolo, titel, tytuł, название, 标题, タイトル, 제목`
)

// The statuses.
const (
	acceptedWords phrases = `accepted, approved, adopted, decided, implemented, active, done, final, amended, agreed, ratified,
		completed, complete, in effect, in force, partially implemented, partly implemented,
		aceptado, aceptada, aprobado, aprobada, vigente, implementado, implementada, aceito, aceita, aceite, aprovado, aprovada,
		accepté, acceptée, accepte, approuvé, approuvée, adopté, adoptée, validé, validée, accettato, accettata, approvato, approvata,
		akzeptiert, angenommen, beschlossen, entschieden, umgesetzt, geaccepteerd, aanvaard, goedgekeurd,
		accepterad, godkänd, antagen, akseptert, godkjent, vedtatt, godkendt, vedtaget,
		zaakceptowany, zaakceptowana, zaakceptowane, zaakceptowano, przyjęty, przyjęta, przyjęte,
		принято, принят, принята, утверждено, реализовано, прийнято, kabul edildi, onaylandı,
		已接受, 接受, 已采纳, 采纳, 已採納, 已批准, 已通过, 已实施, 已实现, 承認, 承認済み, 承認済, 採用, 採用済み, 採択, 受理, 決定, 決定済み,
		승인, 승인됨, 채택, 채택됨, 수락됨, 확정`
	rejectedWords phrases = `rejected, declined, withdrawn, abandoned, cancelled, canceled, not accepted, not approved, not adopted,
		rechazado, rechazada, descartado, descartada, rejeitado, rejeitada, rejeté, rejetée, refusé, refusée, rifiutato, rifiutata, respinto,
		abgelehnt, verworfen, afgewezen, verworpen, avvisad, avvist, afvist, odrzucony, odrzucona, odrzucone,
		отклонено, отклонён, отклонен, отвергнуто, відхилено, reddedildi, 已拒绝, 拒绝, 已否决, 否决, 已拒絕, 却下, 否認, 不採用, 棄却, 거부, 거부됨, 기각, 반려`
	undecidedWords phrases = `proposed, proposal, proposing, draft, on hold, pending, open, deferred, postponed, provisional, wip, tbd,
		in progress, review, discussion, undecided, not decided, not yet, rfc, awaiting,
		propuesto, propuesta, borrador, pendiente, proposto, proposta, rascunho, pendente, proposé, proposée, brouillon, bozza,
		vorgeschlagen, vorschlag, entwurf, offen, voorgesteld, concept, föreslagen, foreslått, foreslået, utkast,
		proponowany, proponowana, zaproponowany, propozycja, предложено, черновик, запропоновано, önerildi, taslak,
		提议, 提议中, 已提议, 提案, 草案, 草稿, 待定, 提案中, 検討中, 保留, 下書き, 承認待ち, 제안, 제안됨, 초안, 승인 대기, 검토 중`
	endedWords phrases = `deprecated, superseded, superceded, superseeded, replaced, obsolete, obsoleted, retired, reverted, outdated,
		obsoleto, obsoleta, deprecado, reemplazado, reemplazada, sustituido, sustituida, superado, superada,
		substituído, substituída, substituido, depreciado, descontinuado, obsolète, déprécié, dépréciée, remplacé, remplacée,
		sostituito, sostituita, deprecato, veraltet, ersetzt, abgelöst, überholt, vervangen, verouderd, ersatt, erstattet,
		zastąpiony, zastąpiona, przestarzały, устарело, устарел, заменено, заменён, замінено, kaldırıldı,
		已废弃, 废弃, 已弃用, 弃用, 已取代, 已替代, 已被取代, 已廢棄, 廃止, 非推奨, 置換済み, 置き換え済み, 폐기, 폐기됨, 대체됨`

	// These may stand around a status, and change nothing.
	fillerWords text.List = `this the adr decision record document is was has been now currently fully status and but later then since
		on as of in at x note warning important caution
		jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september october november december`
)
