// Package gitstore keeps immutable records in git refs and notes. It is the
// only package that knows git, so it also answers the others' questions about
// the work tree and its history.
//
// A [Repo] has two stores, run by the same code: the shared one, on
// refs/know/main of the repository itself, and the private one, on the same ref
// of a bare repository that no push can reach. docs/storage.md gives the format.
//
// Finding a repository and reading its refs happens in process, because hooks
// do it on every call. Whatever takes a lock or opens a pack runs git.
package gitstore
