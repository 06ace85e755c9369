// Written by git know, and removed by "git know uninstall opencode".
// It tells `git know hook` what happens in OpenCode, and passes the replies on to the model.

import { execFile } from "node:child_process"

const program = "{{program}}"
/** A backstop in milliseconds, well beyond the program's own deadlines. */
const timeout = 15_000

/**
 * @typedef {{ text?: string, refuse?: boolean }} Reply
 * @typedef {{ id: string, parentID?: string }} SessionInfo
 * @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} Call
 *
 * @typedef {object} Part A part of a message.
 * @property {string} id
 * @property {string} sessionID
 * @property {string} messageID
 * @property {string} type
 * @property {string} [text]
 * @property {boolean} [synthetic] No person or model wrote it.
 * @property {boolean} [ignored] The model is not shown it.
 * @property {{ end?: number }} [time]
 * @property {string} [callID]
 * @property {{ status: string }} [state]
 *
 * @typedef {object} Event
 * @property {string} type
 * @property {{ sessionID: string, info: SessionInfo & { summary?: unknown }, part: Part }} properties
 *
 * @typedef {object} Host What OpenCode gives a plugin.
 * @property {string} directory
 * @property {{ session: { get(request: { path: { id: string }, signal: AbortSignal }): Promise<{ data?: SessionInfo }> } }} client
 */

/**
 * Runs the hook. If that fails in any way, the reply is empty.
 * @param {object} payload
 * @returns {Promise<Reply>}
 */
function runHook(payload) {
  return new Promise((resolve) => {
    const input = JSON.stringify(payload)
    const child = execFile(program, ["hook", "--agent", "opencode"], { timeout, windowsHide: true }, (_error, stdout) => {
      try {
        resolve(JSON.parse(stdout) ?? {})
      } catch {
        resolve({})
      }
    })
    child.stdin?.on("error", () => {}).end(input)
  }).catch(() => ({}))
}

/** One of OpenCode's sessions. A subagent has one of its own. */
class Session {
  /** The model's context size, in tokens. */
  window = 0
  /** The kind of agent that runs in it. */
  agent = ""
  /** Whether it began while this plugin ran. Nothing announces one that is resumed. */
  isNew = false
  started = false
  /** Whether anything has happened in it since it was last ended. */
  open = false
  busy = false

  /** OpenCode does not store what is added to the system prompt, so every request gets this again. */
  briefing = ""
  /** @type {string[]} Replies that wait for a prompt or a tool's result to carry them. */
  waiting = []
  /** @type {Set<string | undefined>} The calls that we refused, whose errors are no failures of their tools. */
  refused = new Set()
  /** What the agent said last in this turn. */
  said = ""
  /** @type {{ message?: string, summary: string } | undefined} The compaction that is under way. */
  compaction

  /** @type {Promise<unknown>} Hooks run one at a time, in order: OpenCode does not wait for the handler of an event. */
  queue = Promise.resolve()

  /**
   * @param {string} id
   * @param {string} directory
   * @param {Promise<string>} root The id of the user's session that it belongs to.
   */
  constructor(id, directory, root) {
    this.id = id
    this.directory = directory
    this.root = root
  }

  /**
   * @param {string} event
   * @param {object} [fields]
   * @returns {Promise<Reply>}
   */
  send(event, fields = {}) {
    this.open = event !== "end"
    const reply = this.queue.then(async () => {
      const { id, agent, directory, window } = this
      const root = await this.root
      if (event === "end" && root !== id) return {} // a subagent ends with its turn
      return runHook({ event, session: id, root, agent, directory, window, ...fields })
    })
    this.queue = reply
    return reply
  }

  /**
   * @param {"new" | "resumed" | "compacted"} source
   * @param {string} [summary]
   */
  brief(source, summary) {
    this.started = true
    this.queue = this.send("start", { source, text: summary }).then((reply) => {
      this.briefing = reply.text ?? ""
    })
  }

  ensureStarted() {
    if (!this.started) this.brief(this.isNew ? "new" : "resumed")
  }

  /** Two of OpenCode's signals say that a compaction is over, and either may be first. */
  endCompaction() {
    if (!this.compaction) return
    this.brief("compacted", this.compaction.summary)
    this.compaction = undefined
  }

  /** @param {Reply} reply */
  hold(reply) {
    if (reply.text) this.waiting.push(reply.text)
  }

  /** Returns all that waits, in tags that tell it from a tool's output or the user's words. */
  takeWaiting() {
    const texts = this.waiting.splice(0)
    return texts.length ? `<system-reminder>\n${texts.join("\n")}</system-reminder>` : ""
  }

  /** @param {Part} part */
  async notePart(part) {
    if (part.type === "text" && part.time?.end && !part.synthetic) {
      if (this.compaction?.message === part.messageID) this.compaction.summary = part.text ?? ""
      else this.said = part.text ?? ""
    } else if (part.type === "tool" && part.state?.status === "error" && !this.refused.has(part.callID)) {
      this.hold(await this.send("after", { call: part })) // no handler follows a tool that fails
    }
  }

  endTurn() {
    if (this.busy) this.send("idle", { text: this.said })
    this.busy = false
    this.said = ""
  }
}

/** Every session that this plugin has seen. */
class Sessions {
  /** @type {Map<string, Session>} */
  byID = new Map()

  /** @param {Host} host */
  constructor(host) {
    this.host = host
  }

  /**
   * @param {string} id
   * @param {SessionInfo} [info] If it is at hand.
   * @returns {Session}
   */
  get(id, info) {
    if (!id) throw new Error("no session is named")
    const session = this.byID.get(id) ?? new Session(id, this.host.directory, this.rootOf(id, info))
    this.byID.set(id, session)
    return session
  }

  /**
   * @param {string} id
   * @param {SessionInfo} [info]
   * @returns {Promise<string>}
   */
  async rootOf(id, info) {
    try {
      info ??= (await this.host.client.session.get({ path: { id }, signal: AbortSignal.timeout(timeout) })).data
    } catch {
      return id
    }
    return info?.parentID ? this.get(info.parentID).root : id
  }

  /** @param {SessionInfo} info */
  created(info) {
    const session = this.get(info.id, info)
    session.isNew = true
    if (info.parentID) return
    // Nothing ends a session. One that the user leaves for a new one is over, unless they come back to it.
    const ended = this.end((other) => !other.busy)
    session.queue = Promise.all([session.queue, ended])
  }

  /** @param {(session: Session) => boolean} isOver */
  end(isOver) {
    const over = [...this.byID.values()].filter((session) => session.open && isOver(session))
    return Promise.all(over.map((session) => session.send("end")))
  }

  /** @param {Event} event */
  async note({ type, properties }) {
    const session = this.byID.get(properties.sessionID ?? properties.part?.sessionID)
    switch (type) {
      case "session.created":
        return this.created(properties.info)
      case "message.updated":
        if (session?.compaction && properties.info.summary === true) session.compaction.message = properties.info.id
        return
      case "message.part.updated":
        return session?.notePart(properties.part)
      case "session.compacted":
        return session?.endCompaction()
      case "session.idle":
        return session?.endTurn()
    }
  }
}

/** The only error that a handler lets out: it stops a tool call, and the model reads its message. */
class Refusal extends Error {}

/**
 * Makes a handler that a changed input cannot break, since an error in one fails the tool call or the request.
 * @template {unknown[]} Inputs
 * @param {(...inputs: Inputs) => unknown} handler
 * @returns {(...inputs: Inputs) => Promise<void>}
 */
function harmless(handler) {
  return async (...inputs) => {
    try {
      await handler(...inputs)
    } catch (error) {
      if (error instanceof Refusal) throw error
    }
  }
}

/** @param {Sessions} sessions */
function handlers(sessions) {
  return {
    /** @type {(input: { event: Event }) => Promise<void>} */
    event: ({ event }) => sessions.note(event),

    /** @type {(input: { sessionID: string, agent?: string }, output: { parts: Part[] }) => Promise<void>} */
    "chat.message": async (input, { parts }) => {
      const session = sessions.get(input.sessionID)
      session.agent = input.agent ?? ""
      session.busy = true
      session.ensureStarted()
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      session.hold(await session.send("prompt", { text: typed.map((part) => part.text).join("\n") }))
      const last = parts.at(-1)
      if (last?.id && session.waiting.length) {
        const { sessionID, messageID } = last
        parts.push({ id: `${last.id}know`, sessionID, messageID, type: "text", text: session.takeWaiting(), synthetic: true })
      }
    },

    /** @type {(input: { sessionID?: string, model?: { limit?: { context?: number } } }, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async (input, { system }) => {
      if (!input.sessionID || system[0]?.startsWith("You are a title generator")) return
      const session = sessions.get(input.sessionID)
      session.window = input.model?.limit?.context ?? 0
      await session.queue
      // It joins the last text, since some models accept only one system message.
      if (session.briefing) system.push([...system.splice(-1), session.briefing].join("\n\n"))
    },

    /** @type {(call: Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const session = sessions.get(sessionID)
      const reply = await session.send("before", { call: { tool, callID, state: { input: args } } })
      if (reply.refuse) {
        session.refused.add(callID)
        throw new Refusal(reply.text)
      }
      session.hold(reply)
    },

    /** @type {(call: Call, result: { output?: unknown, metadata?: unknown }) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const session = sessions.get(sessionID)
      const state = { status: "completed", input: args, output: result.output, metadata: result.metadata }
      session.hold(await session.send("after", { call: { tool, callID, state } }))
      if (typeof result.output === "string" && session.waiting.length) result.output += `\n\n${session.takeWaiting()}`
    },

    /** @type {(input: { sessionID: string }, output: { context: string[] }) => Promise<void>} */
    "experimental.session.compacting": async (input, { context }) => {
      const session = sessions.get(input.sessionID)
      session.compaction = { summary: "" }
      const question = await session.send("compacting")
      if (question.text) context.push(question.text)
    },

    /** @type {(input: { sessionID: string }) => void} */
    "experimental.compaction.autocontinue": (input) => sessions.get(input.sessionID).endCompaction(),

    /** @type {(input: { sessionID?: string }, output: { env: Record<string, string> }) => Promise<void>} */
    "shell.env": async (input, { env }) => {
      if (input.sessionID) env.KNOW_OPENCODE_SESSION = await sessions.get(input.sessionID).root
    },

    dispose: () => sessions.end(() => true),
  }
}

/** @param {Host} host */
export const GitKnow = async (host) => {
  // OpenCode loads the user's copy of this file and the project's, and gives both the same host.
  const served = Symbol.for("git-know")
  if (served in host) return {}
  Reflect.set(host, served, true)

  /** @type {[string, (...inputs: never[]) => unknown][]} */
  const named = Object.entries(handlers(new Sessions(host)))
  return Object.fromEntries(named.map(([name, handler]) => [name, harmless(handler)]))
}
