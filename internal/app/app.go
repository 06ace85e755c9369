// Package app does what the commands and the dashboard ask for: it opens a repository's memory, brings it up to date,
// sets it up, and carries out the changes that take several steps. It returns values and warnings, and prints nothing.
package app
