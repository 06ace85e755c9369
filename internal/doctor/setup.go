package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/ways"
)

func (e *exam) checkProgram(ctx context.Context) error {
	version, err := gitstore.GitVersion(ctx)
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major*1000+minor < 2039 {
		e.report(Fault, "git is version %s", version).Advice = "install git 2.39 or later"
	}
	path, ours := app.ProgramOnPath()
	if path == "" {
		e.report(Fault, "git-know is not on PATH, so an agent cannot run `git know decide`").Advice = "add its directory to PATH"
	} else if !ours {
		e.report(Warning, "`git know` runs %s, which is not this program", e.short(path))
	}
	e.clean("%s, with git %s", e.short(path), version)
	return nil
}

func (e *exam) checkSetup(context.Context) error {
	_, noIdentity := e.config.Author()
	if noIdentity != nil {
		e.report(Fault, "%v", noIdentity)
	}
	if !e.repo.Enabled() {
		e.report(Fault, "this repository is not set up, so hooks do nothing here").Advice =
			"run `git know init`, or `git know install` for the hooks too"
		return nil
	}
	if err := memory.CheckView(e.repo); err != nil {
		e.report(Fault, "%v", err).Advice = "`git know edit` opens it"
	}
	if !e.repo.Excludes() {
		e.report(Fault, ".git/info/exclude no longer lists the working files, so they can be committed by mistake").Advice = "`git know init` lists them again"
	}
	e.clean("%s", e.repo.Root())
	return nil
}

func (e *exam) checkHooks(ctx context.Context) error {
	if value := os.Getenv("KNOW_DISABLE"); value != "" && value != "0" {
		e.report(Warning, "KNOW_DISABLE is set here, which turns every hook off")
	}
	inspections, err := app.Inspect(ctx, e.repo)
	var unhooked []agent.Client // those on this machine
	anyHooks := false
	for _, found := range inspections {
		hooked := slices.ContainsFunc(found.Files, hasOurs)
		anyHooks = anyHooks || hooked
		if !hooked && found.Client.Setup.Found() {
			unhooked = append(unhooked, found.Client)
		}
		e.checkClient(found.Client, found.Files)
	}
	for _, client := range unhooked {
		e.report(Warning, "no hooks are installed, so %s is not briefed", client.Title).Advice = "run " + installCommand(client, agent.Local)
	}
	if !anyHooks && len(unhooked) == 0 {
		e.report(Warning, "no hooks are installed, so no agent is briefed").Advice = "run `git know install AGENT`"
	}
	return err
}

// hasOurs reports whether there are hooks, or a fault that may say why not.
func hasOurs(in agent.Installation) bool {
	return len(in.Programs)+len(in.Missing)+len(in.Stale) > 0 || in.Err != nil
}

func (e *exam) checkClient(client agent.Client, files []agent.Installation) {
	if i := slices.IndexFunc(files, func(in agent.Installation) bool { return in.Disabled != nil }); i >= 0 && *files[i].Disabled {
		e.report(Fault, "%s sets %s", e.short(files[i].Path), client.Setup.OffSwitch).Advice = "take that setting out"
	}
	var programs []string
	for _, in := range files {
		if e.checkInstallation(client, in) {
			programs = append(programs, in.Programs...)
		}
	}
	slices.Sort(programs)
	if client.Setup.RunsTwice && len(programs) > 1 {
		e.report(Warning, "%s has the hooks in both scopes, so each event is handled twice", client.Title).Advice =
			"keep one: `git know uninstall " + client.Name + "` takes this repository's out"
	} else if len(slices.Compact(programs)) > 1 {
		e.report(Warning, "the hooks are installed with different lines, so each event is handled more than once").Advice =
			"keep one scope, or run " + installCommand(client, agent.Local) + " again for each"
	}
}

func installCommand(client agent.Client, scope agent.Scope) string {
	if scope == agent.User {
		return "`git know install " + client.Name + " --scope user`"
	}
	return "`git know install " + client.Name + "`"
}

// checkInstallation reports whether the file's hooks run.
func (e *exam) checkInstallation(client agent.Client, in agent.Installation) (runs bool) {
	if in.Err != nil {
		e.report(Fault, "%v", in.Err)
		return false
	}
	path, before := e.short(in.Path), len(e.findings)
	if in.Knowhook {
		e.report(Warning, "%s has knowhook's hooks, which brief the agent a second time", path).Advice = "take them out with knowhook's own uninstall command"
	}
	if len(in.Missing) > 0 {
		// They are not put back unasked: the user may have taken them out on purpose.
		e.report(Fault, "%s lacks the current hook for %s", path, strings.Join(in.Missing, ", ")).Advice =
			"run " + installCommand(client, in.Scope)
	}
	if in.Awaits != "" {
		e.report(Warning, "%s does not yet run the hooks in %s", client.Title, path).Advice = in.Awaits
	}
	for _, file := range in.Stale {
		e.report(Warning, "%s is missing or out of date", e.short(file)).Advice = "run " + installCommand(client, in.Scope)
	}
	if len(in.Newer) > 0 && len(in.Missing) == 0 {
		e.report(Warning, "the hooks in %s work, but installing again would add one for %s", path, strings.Join(in.Newer, ", ")).Advice =
			"run " + installCommand(client, in.Scope)
	}
	const gone = "the hooks in %s run %s, which is gone or cannot be run"
	switch {
	case in.Gone != "" && in.Scope == "": // teammates share the file, and a path on this machine is no use to them
		e.report(Fault, gone, path, in.Gone).Advice = "correct that file"
	case in.Gone != "":
		e.repairable(func() error { return app.Repoint(in) }, gone, path, in.Gone)
	case len(e.findings) == before && len(in.Programs) > 0:
		e.report(OK, "all are in %s, and run %s", path, e.short(strings.Join(in.Programs, " and ")))
	}
	return in.Gone == ""
}

func (e *exam) checkWays(ctx context.Context) error {
	catalog, problems, err := ways.Load(ctx, ways.PlaceOf(e.repo, e.repo.Root()))
	if err != nil {
		return err
	}
	if notice := catalog.Notice(); notice != "" {
		e.report(Warning, "%s", notice)
	}
	if problems = slices.DeleteFunc(problems, func(p ways.Problem) bool { return p.Severity != ways.Error }); len(problems) > 0 {
		e.report(Fault, "%s; the first is in %s: %s", plain.Count(len(problems), "error"), e.short(problems[0].File), problems[0].Detail).Advice =
			"`git know ways lint` lists them"
	}
	e.clean("%s loaded", plain.Count(len(catalog.Ways("")), "way"))
	return nil
}

// short spells a path from the work tree's root or the home directory, where it can.
func (e *exam) short(path string) string {
	const separator = string(filepath.Separator)
	if rest, ok := strings.CutPrefix(path, e.repo.Root()+separator); ok {
		return rest
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+separator) {
		return "~" + path[len(home):]
	}
	return path
}
