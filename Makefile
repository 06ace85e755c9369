PREFIX ?= $(HOME)/.local
BINDIR ?= $(PREFIX)/bin

GOLANGCI_LINT_VERSION := v2.15.0
CLAUDE_CODE_VERSION := 2.1.358

PROGRAM := .build/git-know
LINTER := .build/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
CLIENT := .build/claude-code-$(CLAUDE_CODE_VERSION)

export CGO_ENABLED ?= 0

.PHONY: build install uninstall demo test lint e2e bench clean

build:
	go build -trimpath -ldflags='-s -w' -o $(PROGRAM) ./cmd/git-know

install: build
	install -d "$(DESTDIR)$(BINDIR)"
	install -m 755 $(PROGRAM) "$(DESTDIR)$(BINDIR)/git-know"
	@link="$(DESTDIR)$(BINDIR)/know"; \
	if [ "$$(readlink "$$link")" = git-know ]; then :; \
	elif [ -e "$$link" ] || [ -L "$$link" ]; then echo "$$link is another program, so there is no know link."; \
	elif other=$$(command -v know) && [ "$$(readlink "$$other")" != git-know ]; then echo "$$other is another program, so there is no know link."; \
	else ln -s git-know "$$link"; fi
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) echo "Add $(BINDIR) to PATH, so that git finds git-know.";; esac

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/git-know"
	[ "$$(readlink "$(DESTDIR)$(BINDIR)/know")" != git-know ] || rm "$(DESTDIR)$(BINDIR)/know"

demo: build
	@go run ./internal/demo $(PROGRAM)

test:
	go test ./...

lint: $(LINTER)
	$(LINTER) run ./...

$(LINTER):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

e2e: build $(CLIENT)/installed
	E2E_PROGRAM="$(CURDIR)/$(PROGRAM)" E2E_CLIENT="$(CURDIR)/$(CLIENT)" go test -tags e2e -count=1 -v ./internal/e2e

$(CLIENT)/installed:
	npm install --prefix $(CLIENT) --ignore-scripts --no-audit --no-fund @anthropic-ai/claude-code@$(CLAUDE_CODE_VERSION)
	touch $@

bench: build
	go run ./internal/bench $(PROGRAM) $(SUITES)

clean:
	rm -rf .build
