version: "2"

run:
  build-tags: [e2e, faults]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [depguard, errorlint, nolintlint, unconvert]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprintf, fmt.Fprintln]
    # Imports point down: each layer may import only the packages that it lists,
    # which are the layers below it. docs/architecture.md has the order.
    depguard:
      rules:
        doors:
          list-mode: lax
          files: ["**/internal/tui/*.go", "**/internal/mcp/*.go", "**/internal/doctor/*.go", "!$test"]
          deny:
            - {pkg: github.com/git-know/git-know/internal/tui, desc: the doors do not know each other}
            - {pkg: github.com/git-know/git-know/internal/mcp, desc: the doors do not know each other}
            - {pkg: github.com/git-know/git-know/internal/doctor, desc: the doors do not know each other}
        hooks:
          list-mode: lax
          files: ["**/hooks/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/internal/worker
            - github.com/git-know/git-know/internal/deliver
            - github.com/git-know/git-know/internal/knowledge
            - github.com/git-know/git-know/internal/ways
            - github.com/git-know/git-know/internal/team
            - github.com/git-know/git-know/snapshot
            - github.com/git-know/git-know/internal/trace
            - github.com/git-know/git-know/internal/adr
            - github.com/git-know/git-know/internal/memory
            - github.com/git-know/git-know/internal/session
            - github.com/git-know/git-know/depmap
            - github.com/git-know/git-know/internal/index
            - github.com/git-know/git-know/internal/faillog
            - github.com/git-know/git-know/gitstore
            - github.com/git-know/git-know/internal/llm
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        worker:
          list-mode: lax
          files: ["**/internal/worker/*.go", "**/internal/deliver/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/internal/knowledge
            - github.com/git-know/git-know/internal/ways
            - github.com/git-know/git-know/internal/team
            - github.com/git-know/git-know/snapshot
            - github.com/git-know/git-know/internal/trace
            - github.com/git-know/git-know/internal/adr
            - github.com/git-know/git-know/internal/memory
            - github.com/git-know/git-know/internal/session
            - github.com/git-know/git-know/depmap
            - github.com/git-know/git-know/internal/index
            - github.com/git-know/git-know/internal/faillog
            - github.com/git-know/git-know/gitstore
            - github.com/git-know/git-know/internal/llm
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        knowledge:
          list-mode: lax
          files: ["**/internal/knowledge/*.go", "**/internal/ways/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/internal/team
            - github.com/git-know/git-know/snapshot
            - github.com/git-know/git-know/internal/trace
            - github.com/git-know/git-know/internal/adr
            - github.com/git-know/git-know/internal/memory
            - github.com/git-know/git-know/internal/session
            - github.com/git-know/git-know/depmap
            - github.com/git-know/git-know/internal/index
            - github.com/git-know/git-know/internal/faillog
            - github.com/git-know/git-know/gitstore
            - github.com/git-know/git-know/internal/llm
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        team:
          list-mode: lax
          files: ["**/internal/team/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/snapshot
            - github.com/git-know/git-know/internal/trace
            - github.com/git-know/git-know/internal/adr
            - github.com/git-know/git-know/internal/memory
            - github.com/git-know/git-know/internal/session
            - github.com/git-know/git-know/depmap
            - github.com/git-know/git-know/internal/index
            - github.com/git-know/git-know/internal/faillog
            - github.com/git-know/git-know/gitstore
            - github.com/git-know/git-know/internal/llm
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        snapshot:
          list-mode: lax
          files: ["**/snapshot/*.go", "**/internal/trace/*.go", "**/internal/adr/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/internal/trace # Go itself keeps it from importing snapshot back
            - github.com/git-know/git-know/internal/memory
            - github.com/git-know/git-know/internal/session
            - github.com/git-know/git-know/depmap
            - github.com/git-know/git-know/internal/index
            - github.com/git-know/git-know/internal/faillog
            - github.com/git-know/git-know/gitstore
            - github.com/git-know/git-know/internal/llm
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        memory:
          list-mode: lax
          files: ["**/internal/memory/*.go", "**/internal/session/*.go", "**/depmap/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/internal/index
            - github.com/git-know/git-know/internal/faillog
            - github.com/git-know/git-know/gitstore
            - github.com/git-know/git-know/internal/llm
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        index:
          list-mode: lax
          files: ["**/internal/index/*.go", "**/internal/faillog/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/gitstore
            - github.com/git-know/git-know/internal/llm
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        gitstore:
          list-mode: lax
          files: ["**/gitstore/*.go", "**/internal/llm/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/internal/redact
            - github.com/git-know/git-know/internal/contextfile
            - github.com/git-know/git-know/internal/jsonedit
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        redact:
          list-mode: lax
          files: ["**/internal/redact/*.go", "**/internal/contextfile/*.go", "**/internal/jsonedit/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
          allow:
            - github.com/git-know/git-know/internal/plain
            - github.com/git-know/git-know/internal/safefile
            - github.com/git-know/git-know/internal/cachedb
            - github.com/git-know/git-know/internal/background
        plain:
          list-mode: lax
          files: ["**/internal/plain/*.go", "**/internal/safefile/*.go", "**/internal/cachedb/*.go", "**/internal/background/*.go", "!$test"]
          deny: [{pkg: github.com/git-know/git-know/, desc: imports point down}]
        only-gitstore-knows-git:
          files: [$all, "!**/gitstore/*.go"]
          deny: [{pkg: github.com/go-git, desc: only gitstore knows git}]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
