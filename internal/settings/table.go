package settings

import "time"

// The settings. To add one, declare it here, list it in All, and run `make docs`.
var (
	Budget = Setting[int]{"know.budget", &count, "1000",
		"The most tokens in a briefing, at 4 characters each. A hook uses at most 2,300."}
	AskSummariser = Switch{"know.askSummariser", &onOrOff, "true",
		"At a compaction, ask the client's summariser which messages still hold, and for the decisions that nobody logged."}
	Remind = Switch{"know.remind", &onOrOff, "true",
		"Remind an agent that commits substantial work and has recorded nothing."}
	Retention = Setting[time.Time]{"know.retention", &age, "90",
		"How long private snapshots, your messages and the hooks' log are kept."}

	Remote = Setting[string]{"know.remote", &text, "",
		"The team's remote, if it is neither `origin` nor the only one. It may hold records alone."}
	PrivateRemote = Setting[string]{"know.privateRemote", &text, "",
		"The address or remote that `push --private` and `pull --private` use. It must not be the team's."}
	BranchPrefix = Setting[string]{"know.branchPrefix", &text, "",
		"For a host that takes only branches: publish on `PREFIX/main` and `PREFIX/notes`. Every clone needs the same value."}
	AutoPush = Switch{"know.autoPush", &onOrOff, "false",
		"Push when a session ends."}
	TrustTeam = Switch{"know.trustTeam", &onOrOff, "false",
		"Put rules that other people wrote in the rule file."}

	Model = Setting[string]{"know.model", &text, "",
		"The knowledge base's model: `claude`, `none`, or an OpenAI-compatible address. Unset, it is `claude` if that is on PATH."}
	ModelName = Setting[string]{"know.modelName", &text, "",
		"The model's name. Ollama needs one, and `claude` uses `haiku` without it."}
	ModelTimeout = Setting[int]{"know.modelTimeout", &count, "300",
		"Seconds for one call to the model."}
	Distill = Switch{"know.distill", &onOrOff, "false",
		"Call the model in the background."}
	CompileAfter = Setting[float64]{"know.compileAfter", &hour, "18",
		"The hour from which the worker compiles today's log. With 24, it waits for the next day."}
	MaxCalls = Setting[float64]{"know.maxCalls", &amount, "100",
		"Calls to the model in a day in this repository, typed ones and failed ones included."}
	MaxDollars = Setting[float64]{"know.maxDollars", &amount, "2",
		"Dollars for the model in a day."}
	ShareArticles = Switch{"know.shareArticles", &onOrOff, "false",
		"Share articles as they are written."}
	KnowledgeBudget = Setting[float64]{"know.knowledgeBudget", &amount, "400",
		"Tokens of index rows and log lines at a session's start. 0 turns off those and the pointers to articles."}

	Ways = Switch{"know.ways", &onOrOff, "true",
		"Deliver ways."}
	Think = Switch{"know.think", &onOrOff, "true",
		"Deliver the ways that are thinking strategies."}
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
