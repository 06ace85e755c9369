package claude

import "github.com/git-know/git-know/internal/agent"

func setup() agent.Setup { return agent.Setup{} }
