package redact

import (
	"slices"
	"strings"
	"sync"
)

// A rule finds one kind of secret.
type rule struct {
	name    string
	anchors []string // it is tried wherever one of these starts, in any case; each has three characters or more
	find    func(text string, at int) []value
}

func rules() []rule {
	return slices.Concat([]rule{
		{"private key", []string{"-----BEGIN "}, privateKey},
		{"JSON web token", []string{"eyJ"}, webToken},
		{"Telegram bot token", []string{":AA"}, telegramToken},

		{"password in a URL", []string{"://"}, urlPassword},
		{"signature or code in a URL", queryKeys(), urlSignature},
		{"Go database address", []string{"@tcp(", "@unix("}, goDatabasePassword},
		{"Oracle address", oracleAnchors(), oraclePassword},
		{"line of .pgpass", []string{":5432:", ":*:"}, pgpassPassword},

		{"Authorization header", []string{"authorization"}, authorization},
		{"bearer token", []string{"bearer "}, bearerToken},
		{"Cookie header", []string{"cookie:"}, cookies},

		{"value of a secret's name", nameAnchors(), namedValue},
		{"login in code", []string{"auth", "credential", "login", "connect"}, pairOfArguments},
		{"login in a sentence", loginWords(), toldLogin},
		{"signing key in code", []string{"jwt.", "createHmac"}, signingKey},
		{"SQL password", []string{"identified "}, identifiedBy},
		{"piped password", []string{"echo ", "printf "}, pipedPassword},
	}, shapeRules(), commandRules())
}

// A gram is three characters in 15 bits, without their case. Texts that differ may share one.
type gram uint16

const grams = 1 << 15

func (g gram) then(c byte) gram { return (g<<5 | gram(c&31)) % grams }

type anchor struct {
	text string
	find func(text string, at int) []value
}

// An anchorTable finds the anchors that may start with a gram.
type anchorTable struct {
	bucketOf [grams]uint8 // 0 for the many grams that start none
	buckets  [][]anchor
}

var anchors = sync.OnceValue(func() *anchorTable {
	table := &anchorTable{buckets: make([][]anchor, 1)}
	for _, r := range rules() {
		for _, text := range r.anchors {
			bucket := &table.bucketOf[gram(0).then(text[0]).then(text[1]).then(text[2])]
			if *bucket == 0 {
				*bucket = uint8(len(table.buckets))
				table.buckets = append(table.buckets, nil)
			}
			table.buckets[*bucket] = append(table.buckets[*bucket], anchor{text, r.find})
		}
	}
	return table
})

// scan returns the secrets of a text. Nearly every byte costs it only one look-up.
func scan(text string) (secrets []value) {
	table := anchors()
	var last gram
	var known value // the latest secret, inside which there is no more to find
	for i := range len(text) {
		last = last.then(text[i])
		bucket, at := table.bucketOf[last], i-2
		if bucket == 0 || at < 0 || known.start(text) <= at && at < known.end(text) {
			continue
		}
		for _, a := range table.buckets[bucket] {
			if !hasPrefixFold(text[at:], a.text) {
				continue
			}
			for _, secret := range a.find(text, at) {
				if secret.text != "" && !strings.HasPrefix(text[secret.start(text):], Mark) {
					secrets, known = append(secrets, secret), secret
				}
			}
		}
	}
	return secrets
}

// secretIf is a rule's result.
func secretIf(isSecret bool, v value) []value {
	if !isSecret {
		return nil
	}
	return []value{v}
}
