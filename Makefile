PREFIX ?= $(HOME)/.local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share

GOLANGCI_LINT_VERSION := v2.15.0
GORELEASER_VERSION := v2.17.0
CLAUDE_CODE_VERSION := 2.1.358
CODEX_VERSION := 0.177.3
GEMINI_CLI_VERSION := 0.72.0
OPENCODE_VERSION := 1.19.5
COPILOT_CLI_VERSION := 1.0.102
ESLINT_VERSION := 9.39.5
TYPESCRIPT_VERSION := 7.1.2
NEW_GIT_VERSION := 2.56
LLAMA_CPP_VERSION := 9222
OLLAMA_VERSION := 0.24.0
HUGGINGFACE_HUB_VERSION := 1.32.0

PROGRAM := .build/git-know
LINTER := .build/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
JS_TOOLS := .build/eslint-$(ESLINT_VERSION)-typescript-$(TYPESCRIPT_VERSION)/node_modules
GORELEASER ?= .build/goreleaser-$(GORELEASER_VERSION)/goreleaser
NEW_GIT ?= .build/git-$(NEW_GIT_VERSION)
MODELS := .build/llama.cpp-$(LLAMA_CPP_VERSION)-ollama-$(OLLAMA_VERSION)
CLIENTS := $(addprefix .build/,claude-code-$(CLAUDE_CODE_VERSION) codex-$(CODEX_VERSION) gemini-cli-$(GEMINI_CLI_VERSION) \
	opencode-$(OPENCODE_VERSION) copilot-cli-$(COPILOT_CLI_VERSION))

BASH_DIR := $(DESTDIR)$(DATADIR)/bash-completion/completions

export CGO_ENABLED ?= 0

.PHONY: build share install uninstall demo test race fuzz faults newgit lint lint-js e2e models bench docs dist smoke clean

build:
	go build -trimpath -ldflags='-s -w' -o $(PROGRAM) ./cmd/git-know

# The man pages and completions, laid out as in a prefix.
share: build
	rm -rf .build/share
	$(PROGRAM) manual .build/share

install: build
	install -d "$(DESTDIR)$(BINDIR)"
	install -m 755 $(PROGRAM) "$(DESTDIR)$(BINDIR)/git-know"
	$(PROGRAM) manual "$(DESTDIR)$(DATADIR)"
	@link="$(DESTDIR)$(BINDIR)/know"; \
	if [ "$$(readlink "$$link")" = git-know ]; then :; \
	elif [ -e "$$link" ] || [ -L "$$link" ]; then echo "$$link is another program, so there is no know link."; \
	elif other=$$(command -v know) && [ "$$(readlink "$$other")" != git-know ]; then echo "$$other is another program, so there is no know link."; \
	else ln -s git-know "$$link"; fi; \
	[ "$$(readlink "$$link")" != git-know ] || [ -e "$(BASH_DIR)/know" ] || ln -s git-know "$(BASH_DIR)/know"
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) echo "Add $(BINDIR) to PATH, so that git finds git-know.";; esac

uninstall:
	for link in "$(DESTDIR)$(BINDIR)/know" "$(BASH_DIR)/know"; do [ "$$(readlink "$$link")" != git-know ] || rm "$$link"; done
	rm -f "$(DESTDIR)$(BINDIR)/git-know" "$(BASH_DIR)/git-know" "$(DESTDIR)$(DATADIR)/fish/vendor_conf.d/git-know.fish"
	rm -f "$(DESTDIR)$(DATADIR)/zsh/site-functions/_git-know" "$(DESTDIR)$(DATADIR)/man/man1/"git-know.1 "$(DESTDIR)$(DATADIR)/man/man1/"git-know-*.1

demo: build
	@go run ./internal/dev/demo $(PROGRAM)

test:
	go test -timeout 30m ./...

race:
	CGO_ENABLED=1 go test -race -timeout 90m ./...

# Fuzzes each parser in turn. An input that fails is saved in its package's testdata, where `make test` runs it.
FUZZTIME ?= 10s
FUZZDIRS ?= .
fuzz:
	grep -r --include='*_test.go' --exclude-dir=.build -o '^func Fuzz[A-Za-z]*' $(FUZZDIRS) | sed 's|/[^/]*:func||' | sort | \
		xargs -L 1 sh -xc 'go test "$$0" -run "^$$" -fuzz "^$$1$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s'

faults:
	go test -tags faults -count=1 -run Fault -timeout 30m ./cmd/git-know

# The tests that depend on git's version, with a current git from conda-forge. NEW_GIT=PREFIX uses one that you have.
newgit: $(NEW_GIT)/bin/git
	PATH="$(abspath $(NEW_GIT))/bin:$$PATH" go test -count=1 -timeout 30m ./cmd/git-know ./gitstore ./internal/team

.build/git-$(NEW_GIT_VERSION)/bin/git:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.build/git-$(NEW_GIT_VERSION)" --override-channels --channel conda-forge git=$(NEW_GIT_VERSION)

lint: $(LINTER) lint-js
	$(LINTER) run ./...

# OpenCode's plugin.
lint-js: $(JS_TOOLS)/installed
	NODE_PATH="$(CURDIR)/$(JS_TOOLS)" $(JS_TOOLS)/.bin/eslint --config internal/agent/opencode/eslint.config.cjs internal/agent/opencode/plugin.js
	$(JS_TOOLS)/.bin/tsc --noEmit --checkJs --strict --target es2022 --module preserve --typeRoots $(JS_TOOLS)/@types --types node \
		internal/agent/opencode/plugin.js

$(JS_TOOLS)/installed:
	npm install --prefix $(dir $(JS_TOOLS)) --engine-strict --ignore-scripts --no-audit --no-fund \
		eslint@$(ESLINT_VERSION) @eslint/js@$(ESLINT_VERSION) typescript@$(TYPESCRIPT_VERSION) @types/node@20.19.43
	touch $@

$(LINTER):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# E2E_FLAGS go to go test, such as -run /codex, or -artifacts to keep what the model was sent.
e2e: build $(CLIENTS:%=%/installed)
	E2E_PROGRAM="$(CURDIR)/$(PROGRAM)" E2E_CLIENTS="$$(printf '%s:' $(CLIENTS:%="$(CURDIR)/%"))" \
		go test -tags e2e -count=1 -timeout 30m -v ./internal/dev/e2e $(E2E_FLAGS)

.build/claude-code-%/installed: PACKAGE = @anthropic-ai/claude-code@$(CLAUDE_CODE_VERSION)
.build/codex-%/installed: PACKAGE = @openai/codex@$(CODEX_VERSION)
.build/gemini-cli-%/installed: PACKAGE = @google/gemini-cli@$(GEMINI_CLI_VERSION)
.build/opencode-%/installed: PACKAGE = opencode-ai@$(OPENCODE_VERSION)
.build/copilot-cli-%/installed: PACKAGE = @github/copilot@$(COPILOT_CLI_VERSION)

$(CLIENTS:%=%/installed):
	npm install --prefix $(@D) --engine-strict --ignore-scripts --no-audit --no-fund $(PACKAGE)
	touch $@

# Real models, in real servers. MODELS_FLAGS go to go test. WAYS_ROUTING=DIR also calibrates the ways' vectors.
models: build $(MODELS)/llama-server $(MODELS)/ollama $(MODELS)/all-minilm/installed $(MODELS)/smollm2/installed
	MODELS_PROGRAM="$(CURDIR)/$(PROGRAM)" MODELS_DIR="$(CURDIR)/$(MODELS)" \
		go test -tags models -count=1 -p 1 -timeout 2h -v -run RealModel ./internal/ways ./internal/dev/models $(MODELS_FLAGS)

# Each has a prefix of its own, since Ollama crashes beside llama.cpp's libraries.
$(MODELS)/llama-server: PACKAGE = llama.cpp=$(LLAMA_CPP_VERSION)=cpu*
$(MODELS)/ollama: PACKAGE = ollama=$(OLLAMA_VERSION)=cpu*
$(MODELS)/hf: PACKAGE = huggingface_hub=$(HUGGINGFACE_HUB_VERSION)

$(MODELS)/llama-server $(MODELS)/ollama $(MODELS)/hf:
	micromamba create --quiet --yes --prefix "$(CURDIR)/$@" --override-channels --channel conda-forge '$(PACKAGE)'

$(MODELS)/all-minilm/installed: SOURCE = sentence-transformers/all-MiniLM-L6-v2 modules.json 1_Pooling/config.json
$(MODELS)/smollm2/installed: SOURCE = HuggingFaceTB/SmolLM2-135M-Instruct generation_config.json

$(MODELS)/all-minilm/installed $(MODELS)/smollm2/installed: | $(MODELS)/hf
	$(MODELS)/hf/bin/hf download $(SOURCE) config.json model.safetensors tokenizer.json tokenizer_config.json \
		special_tokens_map.json --local-dir $(@D)
	touch $@

# It runs an installed copy, as users do. The file that the compiler has just written can take a millisecond longer to start.
bench: build
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && install $(PROGRAM) "$$dir" && go run ./internal/dev/bench "$$dir/git-know" $(SUITES)

docs:
	go test ./cmd/git-know -run 'TestCommandsPage|TestWeekPage' -update
	go test ./internal/settings -run TestSettingsPage -update

# Archives in dist/. It publishes nothing. At a tag they carry its version; elsewhere, the commit too.
dist: share $(GORELEASER)
	$(GORELEASER) release --clean $$(git describe --tags --exact-match >/dev/null 2>&1 && echo --skip=publish || echo --snapshot)

.build/goreleaser-$(GORELEASER_VERSION)/goreleaser:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/goreleaser/goreleaser/v2@$(GORELEASER_VERSION)

# Follows the README from a clone of HEAD, or from ARCHIVE, to a briefing.
smoke:
	.ci/smoke $(ARCHIVE)

clean:
	rm -rf .build dist
