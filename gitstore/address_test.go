package gitstore

import "testing"

func TestPlaceOf(t *testing.T) {
	const team = "git@example.com:acme/billing.git"
	for address, same := range map[string]bool{
		"example.com:/acme/billing":                      true,
		"https://example.com/acme/billing":               true,
		"https://me:word@WWW.Example.com/Acme/billing/":  true,
		"http://example.com.:80/acme//billing.git/":      true,
		"ssh://git@ssh.example.com:443/acme/billing.git": true,
		"git+ssh://example.com/~/acme/./%62illing/.git":  true,
		"gcrypt::git@example.com:acme/shop/../billing":   true,
		"git@example.com:acme/billing-private.git":       false,
		"git@example.com:me/billing.git":                 false,
		"https://example.org/acme/billing":               false,
		"./example.com:acme/billing":                     false,
	} {
		if got := placeOf(address, "/clone"); (got == placeOf(team, "/clone")) != same {
			t.Errorf("%s is %q, and the team's is %q", address, got, placeOf(team, "/clone"))
		}
	}
}
