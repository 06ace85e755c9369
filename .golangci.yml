version: "2"

run:
  build-tags: [e2e, faults, models]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [depguard, errorlint, nolintlint, unconvert]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        only-gitstore-knows-git:
          files: [$all, "!**/gitstore/*.go"]
          deny: [{pkg: github.com/go-git, desc: only gitstore knows git}]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
