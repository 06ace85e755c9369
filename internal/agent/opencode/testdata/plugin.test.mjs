// TestPlugin runs this, with the plugin in HOME. A shell script stands in for git-know.
import assert from "node:assert/strict"
import fs from "node:fs"
import test from "node:test"

const home = process.env.HOME
const program = `${home}/it's "a" $& hook`
const { GitKnow } = await import(`${home}/plugin.mjs`)

const echoEvent = `echo "{\\"text\\":\\"<$(echo "$in" | sed 's/{"event":"\\([a-z]*\\)".*/\\1/')>\\"}"`
const sent = () => fs.readFileSync(`${home}/log`, "utf8").trim().split("\n").map((line) => JSON.parse(line))

function load(script, parents = {}) {
  fs.writeFileSync(`${home}/log`, "")
  fs.rmSync(program, { force: true })
  if (script) fs.writeFileSync(program, `#!/bin/sh\nin=$(cat)\nprintf '%s\\n' "$in" >> "$HOME/log"\n${script}\n`, { mode: 0o755 })
  const get = async ({ path }) => ({ data: { id: path.id, parentID: parents[path.id] } })
  return GitKnow({ directory: "/project", client: { session: { get } } })
}

const tell = (plugin, type, properties) => plugin.event({ event: { type, properties } })

async function prompt(plugin, sessionID, text) {
  const parts = [{ id: "prt_1", type: "text", text }, { id: "prt_2", type: "text", text: "a file", synthetic: true }]
  await plugin["chat.message"]({ sessionID }, { parts })
  return parts
}

async function system(plugin, sessionID, first = "You code.") {
  const output = { system: [first] }
  await plugin["experimental.chat.system.transform"]({ sessionID }, output)
  return output.system
}

async function call(plugin, sessionID) {
  const input = { tool: "bash", sessionID, callID: "c", args: { command: "ls" } }
  const result = { output: "out" }
  await plugin["tool.execute.before"](input, { args: input.args })
  await plugin["tool.execute.after"](input, result)
  return result.output
}

test("each reply reaches the model", async () => {
  const plugin = await load(echoEvent)
  tell(plugin, "session.created", { info: { id: "s" } })
  assert.match((await prompt(plugin, "s", "Hello"))[2].text, /<prompt>/)
  assert.deepEqual(await system(plugin, "s"), ["You code.\n\n<start>"])
  assert.deepEqual(await system(plugin, "s", "You are a title generator."), ["You are a title generator."])
  assert.match(await call(plugin, "s"), /^out\n.*<before>\n<after>/s)
  assert.deepEqual(sent().slice(0, 2).map((p) => p.source ?? p.text), ["new", "Hello"])
})

test("a compaction's summary goes to one start, and is not what the agent said", async () => {
  const plugin = await load(echoEvent)
  await prompt(plugin, "s", "Hello")
  const output = { context: [] }
  await plugin["experimental.session.compacting"]({ sessionID: "s" }, output)
  assert.deepEqual(output.context, ["<compacting>"])
  tell(plugin, "message.updated", { sessionID: "s", info: { id: "m", summary: true } })
  tell(plugin, "message.part.updated", { part: { sessionID: "s", messageID: "m", type: "text", text: "Summary", time: { end: 1 } } })
  await plugin["experimental.compaction.autocontinue"]({ sessionID: "s" })
  tell(plugin, "session.compacted", { sessionID: "s" })
  tell(plugin, "session.idle", { sessionID: "s" })
  await plugin.dispose()
  assert.deepEqual(sent().map((p) => [p.event, p.source, p.text].join()),
    ["start,resumed,", "prompt,,Hello", "compacting,,", "start,compacted,Summary", "idle,,", "end,,"])
})

test("a subagent works for the user's session, which ends when the user starts another", async () => {
  const plugin = await load(echoEvent, { child: "s", grandchild: "child" })
  await prompt(plugin, "s", "Hello")
  await prompt(plugin, "grandchild", "Look")
  const output = { env: {} }
  await plugin["shell.env"]({ sessionID: "grandchild" }, output)
  assert.equal(output.env.KNOW_OPENCODE_SESSION, "s")
  tell(plugin, "session.idle", { sessionID: "grandchild" })
  tell(plugin, "session.idle", { sessionID: "s" })
  tell(plugin, "session.created", { info: { id: "next" } })
  await prompt(plugin, "next", "Hello")
  const order = sent().filter((p) => p.event === "end" || p.session === "next")
  assert.deepEqual(order.map((p) => `${p.event} ${p.session}`), ["end s", "start next", "prompt next"])
})

test("only a refusal stops a tool", async () => {
  await assert.rejects(call(await load(`echo '{"text":"Read this","refuse":true}'`), "s"), /Read this/)
  for (const script of ["", "exit 2", "echo not JSON", "echo null", "echo 7", "kill -9 $$"]) {
    assert.equal(await call(await load(script), "s"), "out", script)
  }
})

test("no input makes a handler throw", async () => {
  const plugin = await load("")
  const circular = { sessionID: "s" }
  circular.args = circular
  for (const handler of Object.values(plugin)) {
    for (const input of [undefined, null, 7, {}, { sessionID: "s" }, { event: {} }, circular]) await handler(input, input)
  }
})

test("of two copies, one serves", async () => {
  const host = { directory: "/project" }
  assert.ok((await GitKnow(host)).event)
  assert.deepEqual(await GitKnow(host), {})
})
