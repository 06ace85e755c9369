package gitstore

import "context"

// SetConfig changes a setting in a repository's git configuration, or in the user's if repo is nil.
func SetConfig(ctx context.Context, repo *Repo, key, value string) error {
	git, scope := runner{}, "--global"
	if repo != nil {
		git, scope = repo.git, "--local"
	}
	_, err := git.run(ctx, "config", scope, "--replace-all", key, value)
	return err
}
