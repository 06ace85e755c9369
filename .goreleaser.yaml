# `make dist` runs this, after `make share`.
version: 2
project_name: git-know

builds:
  - main: ./cmd/git-know
    binary: bin/git-know
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# An archive is laid out as a prefix, so unpacking it in ~/.local installs it.
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: &owner {owner: root, group: root, mtime: "{{ .CommitDate }}"}
    files:
      - {src: .build/share, dst: share, info: *owner}
      - {src: docs, dst: share/doc/git-know/docs, info: *owner}
      - {src: README.md, dst: share/doc/git-know/README.md, info: *owner}
      - {src: LICENSE, dst: share/doc/git-know/LICENSE, info: *owner}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
