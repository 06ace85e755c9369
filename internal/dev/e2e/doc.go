// Package e2e runs git know under the real coding agents, against a scripted
// model on loopback, and asserts on what the model is sent. `make e2e` installs
// the pinned clients and runs these tests; `make test` leaves them out.
//
// A test speaks to a rig. Each client_*.go file knows how to drive one client,
// and each wire_*.go file is one of the formats in which they ask a model.
package e2e
