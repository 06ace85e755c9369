#!/usr/bin/env python3
"""Score `git know map` against another tool, in the repository that is the current directory.

    accuracy.py python            against Python's ast; the packages are at the top of the repository
    accuracy.py depcruise FILE    against the output of `depcruise --ts-pre-compilation-deps -T json`
    accuracy.py go                against `git know map --types`, and the package edges of `go list`
    accuracy.py pairs FILE EXT    against lines of FROM, a tab, TO, among the files that end in EXT
"""
import ast
import importlib.util
import json
import os
import subprocess
import sys


def run(*command, cwd="."):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def mapped(*flags):
    return {(e["from"], e["to"]) for e in json.loads(run("git-know", "map", "--json", *flags))["edges"]}


def score(name, got, want):
    both = len(got & want)
    print(f"{name}: {len(want)} edges, precision {both / len(got):.1%}, recall {both / len(want):.1%}")
    for label, edges in ("extra", got - want), ("missed", want - got):
        for edge in sorted(edges)[::max(1, len(edges) // 8)]:
            print("   ", label, *edge)


def python_edges():
    files = run("git", "ls-files", "*.py").splitlines()
    modules = {f[:-3].replace("/", ".").removesuffix(".__init__"): f for f in files}
    for file in files:
        package = os.path.dirname(file).replace("/", ".")
        with open(file, "rb") as source:
            tree = ast.parse(source.read())
        for node in ast.walk(tree):
            names = []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{base}.{a.name}" if f"{base}.{a.name}" in modules else base for a in node.names]
            yield from ((file, modules[name]) for name in names if modules.get(name, file) != file)


def go_packages():
    """Return the files in this platform's build, and the edges between their directories."""
    listed, built, imports = {}, set(), set()
    template = ('{{.ImportPath}}|{{.Dir}}|{{join .GoFiles " "}} {{join .CgoFiles " "}} {{join .TestGoFiles " "}} {{join .XTestGoFiles " "}}|'
                '{{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}')
    for manifest in run("git", "ls-files", "go.mod", "*/go.mod").splitlines():
        if "testdata" in manifest or "/_" in manifest:
            continue
        for line in run("go", "list", "-e", "-f", template, "./...", cwd=os.path.dirname(manifest) or ".").splitlines():
            path, directory, files, imported = line.split("|")
            listed[path] = directory = os.path.relpath(directory)
            built |= {os.path.normpath(os.path.join(directory, f)) for f in files.split()}
            imports |= {(directory, other) for other in imported.split()}
    return built, {(a, listed[b]) for a, b in imports if listed.get(b, a) != a}


def main(mode, *args):
    got = mapped()
    if mode == "python":
        score("ast", {e for e in got if e[0].endswith(".py")}, set(python_edges()))
    elif mode == "depcruise":
        with open(args[0]) as f:
            modules = {m["source"]: m for m in json.load(f)["modules"] if os.path.isfile(m["source"])}
        want = {(name, d["resolved"]) for name, m in modules.items() for d in m["dependencies"] if d["resolved"] in modules}
        score("dependency-cruiser", {e for e in got if e[0] in modules}, {e for e in want if e[0] != e[1]})
    elif mode == "go":
        built, packages = go_packages()
        score("--types", *({e for e in edges if e[0] in built and e[1] in built} for edges in (got, mapped("--types"))))
        missed = packages - {tuple(os.path.dirname(f) or "." for f in e) for e in got}
        print(f"go list: {len(packages) - len(missed)} of {len(packages)} package edges", sorted(missed)[:8])
    elif mode == "pairs":
        with open(args[0]) as f:
            want = {tuple(line.rstrip("\n").split("\t")) for line in f}
        score(args[0], {e for e in got if e[0].endswith(tuple(args[1:]))}, {e for e in want if e[0] != e[1]})
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:] or ["help"])
