// Package e2e runs git know under the real Claude Code client, against a
// scripted model on loopback, and asserts on what the model is sent. `make e2e`
// installs the pinned client and runs these tests; `make test` leaves them out.
package e2e
