"""Turning an act of a script into a call of a tool that the agent offers."""

import json
import shlex

from tests.agents.model.script import Call, Delegate, Edit, Read, Run, Write

DESCRIPTION = "A scripted step"
PATH = ("file_path", "filePath", "path")
OLD, NEW = ("old_string", "oldString", "old_str", "oldText"), ("new_string", "newString", "new_str", "newText")


def as_call(act, tools):
    """`tools` holds the JSON Schema of each tool on offer, by name."""
    match act:
        case Call():
            return act
        case Run(command):
            values = {("command", "cmd"): command, ("description",): DESCRIPTION}
            names = ("Bash", "bash", "run_shell_command", "exec_command")
            return _direct(tools, names, values) or _scripted("exec_command", {"cmd": command})
        case Read(path):
            found = _direct(tools, ("Read", "read", "read_file", "view"), {PATH: str(path)})
            return found or as_call(Run(f"cat {shlex.quote(str(path))}"), tools)
        case Write(path, text):
            values = {PATH: str(path), ("content", "file_text"): text}
            found = _direct(tools, ("Write", "write", "write_file", "create"), values)
            return found or _patch(tools, f"*** Add File: {path}\n{_marked('+', text)}")
        case Edit(path, old, new):
            values = {PATH: str(path), OLD: old, NEW: new, ("instruction",): DESCRIPTION}
            values["edits",] = [{"oldText": old, "newText": new}]
            found = _direct(tools, ("Edit", "edit", "replace"), values)
            return found or _patch(tools, f"*** Update File: {path}\n@@\n{_marked('-', old)}{_marked('+', new)}")
        case Delegate():
            return act.call or _delegation(act.task, tools)


def _direct(tools, names, values):
    """A call of the first of these tools that is on offer, with the values that it takes, under its names for them."""
    for name in names:
        if name in tools:
            taken = tools[name].get("properties", {})
            return Call(name, {key: value for keys, value in values.items() for key in keys if key in taken})
    return None


def _scripted(tool, arguments):
    """Codex's newer models reach every tool through a script."""
    return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}))")


def _patch(tools, change):
    patch = f"*** Begin Patch\n{change}*** End Patch"
    return Call("apply_patch", patch) if "apply_patch" in tools else _scripted("apply_patch", patch)


def _marked(sign, text):
    return "".join(f"{sign}{line}\n" for line in text.splitlines())


def _delegation(task, tools):
    values = {
        ("prompt", "message"): task,
        ("description",): DESCRIPTION,
        ("name", "task_name"): "scripted",
        ("subagent_type",): "general" if "task" in tools else "general-purpose",
        ("agent_type",): "general-purpose" if "task" in tools else "default",
        ("agent_name",): "generalist",
        ("run_in_background",): False,
    }
    found = _direct(tools, ("Agent", "Task", "task", "invoke_agent", "spawn_agent"), values)
    if not found:
        raise LookupError(f"no tool starts a subagent among {sorted(tools)}; give Delegate a call")
    return found
