package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/layout"
)

// A place is the field that every request has.
type place struct {
	Repository string `json:"repository,omitempty" jsonschema:"only if the workspace has several: this one's directory"`
}

func (p place) repository() string { return p.Repository }

// errAskForRoots means that the client has to make the call again, with its roots.
var errAskForRoots = errors.New("the client's roots are needed")

// repoFor returns the repository that a call is about: the server's own, or else one in the client's workspace.
// It asks at each call, since a client's roots can change.
func repoFor(ctx context.Context, call *sdk.CallToolRequest, wanted string) (*gitstore.Repo, error) {
	own, err := layout.Find(ctx, ".")
	if err != nil && !errors.Is(err, gitstore.ErrNoRepository) {
		return nil, err
	}
	if own != nil && own.Enabled() && wanted == "" {
		return own, nil
	}
	roots, err := rootsOf(ctx, call)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 || wanted != "" {
		roots = append(roots, ".")
	}
	if members := setUpIn(ctx, roots); len(members) > 0 {
		return choose(ctx, members, wanted)
	}
	for _, root := range append(roots, ".") {
		if repo, err := gitstore.Find(ctx, root); err == nil {
			return repo, nil // whose commands say how to set it up
		}
	}
	return nil, errors.New("this server was not started in a git work tree, and the client names none; " +
		"the user can register it as `git -C DIRECTORY know mcp`")
}

// setUpIn returns the repositories that hold the directories, or that these hold.
func setUpIn(ctx context.Context, dirs []string) (members []layout.Member) {
	for _, dir := range dirs {
		var found []layout.Member
		if repo := layout.SetUp(ctx, dir); repo != nil && !repo.Bare() {
			found = []layout.Member{{Repo: repo, Name: filepath.Base(repo.Root())}}
		} else {
			found = layout.Members(ctx, dir)
		}
		for _, member := range found {
			if !layout.Has(members, member) {
				members = append(members, member)
			}
		}
	}
	return members
}

// choose never guesses between repositories, since a record in the wrong one reaches the wrong team.
func choose(ctx context.Context, members []layout.Member, wanted string) (*gitstore.Repo, error) {
	name := filepath.ToSlash(filepath.Clean(wanted))
	holder := layout.SetUp(ctx, wanted)
	matches := slices.DeleteFunc(slices.Clone(members), func(member layout.Member) bool {
		isHolder := holder != nil && member.IsRoot(holder.Root()) && (filepath.IsAbs(wanted) || name == ".")
		return wanted != "" && member.Name != name && !isHolder
	})
	if len(matches) == 1 {
		return matches[0].Repo, nil
	}
	for i, member := range members {
		members[i].Name = member.Root() // two roots may end in one name
	}
	return nil, fmt.Errorf(`call again with "repository" set to one of: %s`, layout.Names(members))
}

// The protocol has deprecated roots, but they are all that an editor's client says of its workspace.
//
//nolint:staticcheck
func rootsOf(ctx context.Context, call *sdk.CallToolRequest) (dirs []string, err error) {
	if can := call.ClientCapabilities(); can == nil || can.RootsV2 == nil {
		return nil, nil
	}
	listed, _ := call.Params.InputResponses[rootsKey].(*sdk.ListRootsResult)
	switch {
	case call.Params.InputResponses != nil:
	case call.ProtocolVersion() >= firstWithoutServerCalls:
		return nil, errAskForRoots
	default:
		ctx, cancel := context.WithTimeout(ctx, background.Stretched(rootsLimit))
		defer cancel()
		listed, _ = call.Session.ListRoots(ctx, nil) // a client that does not answer has none
	}
	if listed == nil {
		return nil, nil
	}
	for _, root := range listed.Roots {
		if root != nil && pathOf(root.URI) != "" {
			dirs = append(dirs, pathOf(root.URI))
		}
	}
	return dirs, nil
}

const (
	rootsKey   = "roots"
	rootsLimit = 5 * time.Second
	// From this version of the protocol on, a server asks its questions in a call's result.
	firstWithoutServerCalls = "2026-07-28"
)

//nolint:staticcheck // see rootsOf
func askForRoots() *sdk.CallToolResult {
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{rootsKey: &sdk.ListRootsParams{}}}
}

// pathOf returns the directory that a root names on this machine, or "". Some clients send a plain path.
func pathOf(uri string) string {
	if filepath.IsAbs(uri) {
		return uri
	}
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	if parsed.Host != "" && parsed.Host != "localhost" {
		path = `\\` + parsed.Host + path // a share, which is absolute only on Windows
	} else if onDrive := strings.TrimPrefix(path, `\`); filepath.VolumeName(onDrive) != "" {
		path = onDrive
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}
