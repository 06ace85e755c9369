package settings

import "time"

// The settings. To add one, declare it here, list it in All, and run `make docs`.
var (
	Budget = Setting[int]{"know.budget", &count, "1000",
		"The most tokens in a briefing, at 4 characters each. A hook uses at most 2,300."}
	AskSummariser = Switch{"know.askSummariser", &onOrOff, "true",
		"At a compaction, ask the client's summariser which messages still hold, and for the decisions that nobody recorded."}
	Remind = Switch{"know.remind", &onOrOff, "true",
		"Remind an agent that commits substantial work and has recorded nothing."}
	Retention = Setting[time.Time]{"know.retention", &age, "90",
		"How long sessions (your messages, the agent's turns and activity) and the hooks' log are kept. Daily logs and decisions do not expire."}

	Remote = Setting[string]{"know.remote", &text, "",
		"The team's remote, if it is neither `origin` nor the only one. It need not have the code."}
	PrivateRemote = Setting[string]{"know.privateRemote", &text, "",
		"The address or remote that `push --private` and `pull --private` use. It must not be the team's."}
	BranchPrefix = Setting[string]{"know.branchPrefix", &text, "",
		"For a host that takes only branches: publish on `PREFIX/main` and `PREFIX/notes`. Every clone needs the same value."}
	AutoPush = Switch{"know.autoPush", &onOrOff, "false",
		"Push when a session ends."}
	TrustTeam = Switch{"know.trustTeam", &onOrOff, "false",
		"Put teammates' rules in the rule file without waiting for `confirm`."}

	Model = Setting[string]{"know.model", &text, "",
		"The knowledge base's model: `claude`, `none`, or an OpenAI-compatible address. Unset, it is `claude` if that is on PATH."}
	ModelName = Setting[string]{"know.modelName", &text, "",
		"The model's name. Ollama needs one, and `claude` uses `haiku` without it."}
	ModelTimeout = Setting[int]{"know.modelTimeout", &count, "300",
		"Seconds for one call to the model."}
	Distill = Switch{"know.distill", &onOrOff, "false",
		"Let the model write daily logs and articles in the background."}
	CompileAfter = Setting[float64]{"know.compileAfter", &hour, "18",
		"With `know.distill`, the hour from which today's log is compiled. With 24, it waits for the next day."}
	MaxCalls = Setting[float64]{"know.maxCalls", &amount, "100",
		"The most calls to the model in a day in this repository, typed ones and failed ones included."}
	MaxDollars = Setting[float64]{"know.maxDollars", &amount, "2",
		"The most dollars to spend on the model in a day."}
	ShareArticles = Switch{"know.shareArticles", &onOrOff, "false",
		"Share articles as they are written."}
	KnowledgeBudget = Setting[float64]{"know.knowledgeBudget", &amount, "400",
		"The most tokens from the knowledge base at a session's start. With 0, an agent is told nothing of it unasked."}

	Ways = Switch{"know.ways", &onOrOff, "true",
		"Give ways to agents."}
	Think = Switch{"know.think", &onOrOff, "true",
		"Give agents the ways that are think strategies."}
	Embeddings = Setting[string]{"know.embeddings", &address, "",
		"An OpenAI-compatible endpoint, for matching ways by meaning."}
	EmbeddingsModel = Setting[string]{"know.embeddingsModel", &text, "all-minilm",
		"That endpoint's model."}
	EmbeddingsCalibration = Setting[Calibration]{"know.embeddingsCalibration", &calibration, "26.7 -7.8",
		"a and b in p = 1 / (1 + exp(−(a × cosine + b))). The default is agent-ways' fit for all-MiniLM-L6-v2."}
	EmbeddingsTimeout = Setting[int]{"know.embeddingsTimeout", &count, "700",
		"Milliseconds that a prompt waits for that endpoint. A hook waits at most 1,000."}
)

// All lists the settings, in the order of the docs.
func All() []Row {
	return []Row{
		Budget.row(), AskSummariser.row(), Remind.row(), Retention.row(),
		Remote.row(), PrivateRemote.row(), BranchPrefix.row(), AutoPush.row(), TrustTeam.row(),
		Model.row(), ModelName.row(), ModelTimeout.row(), Distill.row(), CompileAfter.row(),
		MaxCalls.row(), MaxDollars.row(), ShareArticles.row(), KnowledgeBudget.row(),
		Ways.row(), Think.row(), Embeddings.row(), EmbeddingsModel.row(), EmbeddingsCalibration.row(), EmbeddingsTimeout.row(),
	}
}
