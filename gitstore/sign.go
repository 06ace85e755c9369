package gitstore

import (
	"context"
	"fmt"
	"strings"
)

// Sign returns signed copies of the commits from [Writer.Propose] if commit.gpgSign is set, and otherwise the
// commits themselves. It takes no lock, since the user may be asked for a passphrase.
func (remote Remote) Sign(ctx context.Context, proposed Tips) (signed Tips, err error) {
	git := remote.git()
	if wanted, err := git.lookUp(ctx, "config", "--type=bool", "--get", "commit.gpgSign"); wanted != "true" {
		return proposed, err
	}
	if signed.Records, err = git.signedCopy(ctx, proposed.Records); err != nil {
		return Tips{}, err
	}
	signed.Notes, err = git.signedCopy(ctx, proposed.Notes)
	return signed, err
}

// signedCopy makes a commit again, since fast-import cannot sign.
func (g runner) signedCopy(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return "", nil
	}
	object, err := g.run(ctx, "cat-file", "commit", commit)
	if err != nil {
		return "", err
	}
	header, message, _ := strings.Cut(object, "\n\n")
	args := []string{"commit-tree", "-S"}
	for line := range strings.SplitSeq(header, "\n") {
		if parent, found := strings.CutPrefix(line, "parent "); found {
			args = append(args, "-p", parent)
		}
	}
	signed, err := g.feed(ctx, message+"\n", append(args, commit+"^{tree}")...)
	if err != nil {
		return "", fmt.Errorf("commit.gpgSign is set, but signing failed, so nothing was published: %w\n"+
			"When `git commit -S` works, run this again", err)
	}
	return signed, nil
}
