package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// Keys are put together here so that no scanner takes this file for a leak.
var random = strings.Repeat("a1B2c3D4", 5)

func TestSecretsAreRemoved(t *testing.T) {
	for _, c := range []struct{ before, secret, after string }{
		{"use ", "sk-ant-api03-" + random, " for now"},
		{"", "sk-proj-" + random, ""},
		{"", "sk_live_" + random, ""},
		{"(", "ghp_" + random, ")"},
		{"", "github_pat_11" + random, ""},
		{"", "glpat-" + random, ""},
		{"", "xoxb-1234-" + random, ""},
		{"id ", "AKIA" + "IOSFODNN7EXAMPLE", "."},
		{"", "AIza" + random, ""},
		{"", "npm_" + random, ""},
		{"", "hf_" + random, ""},
		{"", "SG." + random + "." + random, ""},
		{"https://hooks.slack.com/services/", "T000/B000/" + random, ""},
		{"jwt ", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + random, " expired"},
		{"key:\n", "-----BEGIN RSA PRIVATE KEY-----\nMIIE\nabcd\n-----END RSA PRIVATE KEY-----", "\ndone"},
		{"cut: ", "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNza", ""},
		{"postgres://app:", "swordfish", "@db:5432/app"},
		{"redis://:", "p@ss/word", "@cache"},
		{"https://", random, "@example.com/repo.git"},
		{"app:", "swordfish", "@tcp(db:3306)/app"},
		{"Server=db;User Id=sa;Password=", "swordfish", ";Encrypt=true"},
		{"host=db password=", "swordfish", " sslmode=require"},
		{"AccountName=x;AccountKey=", random + "==", ";"},
		{"curl -H 'Authorization: Bearer ", "abc.def-123", "' localhost"},
		{"Authorization: Basic ", "dXNlcjpwYXNz", ""},
		{`{"Authorization": "`, random, `"}`},
		{"Cookie: sid=", random, ""},
		{"curl -s -u admin:", "swordfish", " localhost"},
		{"mysql -u root -p", "swordfish", " app"},
		{"login --password ", "hunter22", " --quiet"},
		{"export DB_PASSWORD=", "swordfish", " && make"},
		{"DB_PASS=", "123456", ""},
		{"AWS_SECRET_ACCESS_KEY=", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY", ""},
		{"aws_secret_access_key = ", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY", ""},
		{"STRIPE_KEY=", random, ""},
		{"SECRET_KEY_BASE=", random, ""},
		{`apiKey: "`, "plainlongvalue", `",`},
		{`{\"password\": \"`, "correct horse", `\"}`},
		{`password = '`, "correct horse", `'`},
		{"password: ", "swordfish", "\nuser: app"},
		{"API_TOKEN_STAGING=", random, ""},
		{"PASS=", "hunter2hunter2", ""},
		{"DB_PASSWORD=", "Xy7(kq2Lm9", ""},
		{"DB_PASSWORD=", "correct.horse.battery", ""},
		{"DB_PASSWORD=", "ab&Zk29Lmq81", "; make"},
		{"postgres://app:", "123/abcDEF", "@db/app"},
		{"aws configure set aws_secret_access_key ", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY", ""},
		{"CREATE USER app WITH PASSWORD '", "swordfish", "';"},
		{"**Password:** ", "Zk29Lmq81xx", ""},
		{"<password>", "swordfish", "</password>"},
		{"here's the api key ", "9f8e7d6c5b4a39281706f5e4d3c2b1a0", ""},
		{`stripe_key = "`, "abcd1234efgh5678ijkl", `"`},
		{"https://example.com/blob?sv=1&sig=", random, "&se=2"},
		{"?token=[REDACTED]&password=", "swordfish", "&x=1"},
		{"x-api-key: ", random, ""},
		{"https://example.com/?access_token=", random, "&page=2"},
		{"the staging password is ", "hunter22", " if you need it"},
	} {
		in, want := c.before+c.secret+c.after, c.before+Mark+c.after
		if got := Text(in); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", in, got, want)
		}
		if got := Text(want); got != want {
			t.Errorf("a second pass changed %q to %q", want, got)
		}
	}
}

func TestOrdinaryTextSurvives(t *testing.T) {
	for _, text := range []string{
		"fixed in 4453ff9d8c1e0b7a6f5e4d3c2b1a09f8e7d6c5b4",
		"session 68bc5b19-7d9a-43c0-a5f8-e227ec1e7d3c",
		"Refresh token: expires after an hour",
		"The password is hashed with bcrypt, and the secret is rotated weekly.",
		"Authorization: checked in the middleware",
		"Use the Authorization: Bearer scheme",
		"Use Bearer authentication everywhere",
		"token = lexer.next()",
		"password := cfg.Database.Password",
		"if token == expected",
		"max_tokens=4096",
		"TOKEN=$GITHUB_TOKEN make release",
		"password: ${{ secrets.DB_PASSWORD }}",
		"postgres://app:${PASSWORD}@db/app",
		"http://localhost:8080/users/@me",
		"ssh://git@example.com:22/team/repo.git",
		"git@example.com:team/repo.git",
		"the task-scheduler-with-retries and sk-learn-compatible-estimators",
		"sort_key=created_at_2024 and primary_key: id",
		"PWD=/home/dev/project2",
		"--- PASS: TestQuotes2 (0.00s)",
		"pass --token-file ./token.txt, or --password to be asked",
		"password: string",
		"The token is sha256-hashed, and the secret is base64-encoded",
		"broke the token 4453ff9d8c1e0b7a6f5e4d3c2b1a09f8e7d6c5b4",
		"http://localhost:3000?user=bob@example.com",
		"first_pass=complete, tests_pass: yes",
		"after mysql starts, run find . -print",
		"A file that starts -----BEGIN RSA PRIVATE KEY----- is in the old format",
		"internal/auth/token.go:123: undefined",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestJSONReachesNestedStrings(t *testing.T) {
	got := string(JSON([]byte(`{"a":["x\\",{"b":"say \"hi\"\nPASSWORD=swordfish"}],"n":1}`)))
	if want := `{"a":["x\\",{"b":"say \"hi\"\nPASSWORD=[REDACTED]"}],"n":1}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(`password="a\"b" \`)
	f.Add("://a:b@")
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "")
		doc, _ := json.Marshal([]string{s})
		var got []string
		if err := json.Unmarshal(JSON(doc), &got); err != nil || got[0] != Text(s) {
			t.Errorf("JSON(%s) gave %q, %v; want %q", doc, got, err, Text(s))
		}
	})
}
