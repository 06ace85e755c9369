// Package snapshot captures a moment, compares two, and writes the briefing.
//
// A snapshot has a shared half (ids and paths) and a private half (the agent's
// activity, and a record for each of the user's messages). A briefing is built
// from the private half and whatever the agent's spool has gained since, so it
// does not depend on a snapshot having been taken.
package snapshot
