// Runs inside Claude Code, and puts through cdbsh what its hooks cannot replace: a failed command, an attached file,
// and a result whose hook crashed or was overruled. `cdbsh install claude` writes PROGRAM and TIMEOUT_MS above this.

const BROKEN =
  "[cdbsh: withheld, since the gate is broken]\n" +
  "cdbsh, a gate that the user set up, kept this text back. The user can repair it with: cdbsh install claude"

// The attachments that bring text from outside. The others are Claude Code's own words, or the person's.
const FROM_OUTSIDE = new Set([
  "file",
  "edited_text_file",
  "directory",
  "mcp_resource",
  "selected_lines_in_ide",
  "diagnostics",
  "task_status",
])

async function screened($, event, tool, texts) {
  if (!texts.some(Boolean)) return texts
  const told = { hook_event_name: event, session_id: await $.session.id(), tool_name: tool, tool_response: texts }
  const done = await $.process.run(PROGRAM, { stdin: JSON.stringify(told), timeoutMs: TIMEOUT_MS })
  if (done.exitCode !== 0) throw new Error("the gate is broken")
  const answer = JSON.parse(done.stdout)
  if (!answer.has_changed) return texts
  const last = answer.texts.length - 1
  return answer.texts.map((text, at) => (at === last && answer.explanation ? `${text}\n\n${answer.explanation}` : text))
}

// Pictures, and blocks of a kind that is unknown here, stay as they are.
function withTexts(content, change) {
  if (typeof content === "string") return change(content)
  if (!Array.isArray(content)) return content
  return content.map(block => {
    if (block.type === "text") return { ...block, text: change(block.text) }
    return block.type === "tool_result" ? { ...block, content: withTexts(block.content, change) } : block
  })
}

function changed(e, change) {
  return { ...e, message: { ...e.message, content: withTexts(e.message.content, change) } }
}

export function register(on) {
  on("session.append", { door: "tool-result" }, async ($, e, next) => {
    const texts = []
    withTexts(e.message.content, text => texts.push(text))
    const admitted = await screened($, "PluginResult", e.origin?.tool, texts)
    return next(admitted === texts ? e : changed(e, () => admitted.shift()))
  }).catch(async ($, e, next) => next(changed(e, () => BROKEN)))

  on("prompt.attachment", async ($, e, next) => {
    const shown = await next(e)
    if (!FROM_OUTSIDE.has(e.type) || !shown.text) return shown
    try {
      const [text] = await screened($, "PluginAttachment", e.type, [shown.text])
      return { ...shown, text }
    } catch {
      return { ...shown, text: BROKEN }
    }
  })
}
