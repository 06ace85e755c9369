package session

import (
	"context"
	"time"

	"github.com/git-know/git-know/internal/agent"
)

// A Turn is one thing that was said or done in a transcript. One of User, Agent and Edited is set.
type Turn struct {
	User   string
	Agent  string
	Edited string // the path of a file, as the client gave it

	Time        time.Time
	Line        string // the line's id, which a fork of the session keeps
	Dir, Branch string
	End         int64 // where its line ends in the file
}

// Conversation reads the main agent's transcript from an offset, without tool
// output, thinking, or anything that the client wrote. The texts are redacted.
func Conversation(ctx context.Context, client agent.Client, path string, offset int64) (turns []Turn, err error) {
	cursor := agent.Cursor{Path: path, Offset: offset}
	for e, err := range client.Transcripts.Read(ctx, &cursor, agent.Wanted{Replies: true}) {
		turn := Turn{Time: e.Time, Line: e.ID, Dir: e.Dir, Branch: e.Branch, End: e.End}
		switch {
		case err != nil:
			return nil, err
		case e.Message != nil && !e.Message.Machine:
			turn.User = keep(e.Message.Text, maxMessage)
		case e.Reply != "":
			turn.Agent = keep(e.Reply, maxMessage)
		case e.Call != nil && e.Call.Changes() && len(e.Call.Paths) > 0:
			turn.Edited = e.Call.Paths[0]
		default:
			continue
		}
		turns = append(turns, turn)
	}
	return turns, nil
}
