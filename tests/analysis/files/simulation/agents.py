"""Agents that act at random on a project, and record it as Claude Code and Codex do."""

import difflib
import json
import re
import shlex

from cdbsh.analysis.files.diffing import split_lines
from tests.analysis.files.simulation.project import TRACKED, put, shell
from tests.sessions import Transcript

REFUSAL = "The user doesn't want to proceed with this tool use."


def unified(before, after, context):
    """The lines of the hunks, each with its end."""
    for line in list(difflib.unified_diff(split_lines(before), split_lines(after), n=context))[2:]:
        yield from [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]


def structured_patch(before, after):
    hunks = []
    for line in unified(
        *(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text) for text in (before, after)), context=3
    ):
        if header := re.match(r"@@ -(\d+)", line):
            hunks.append({"oldStart": int(header[1]), "lines": []})
        else:
            hunks[-1]["lines"].append(line[:-1])
    return hunks


class ClaudeCode:
    """Its file tools record CRLF as LF, its shell lasts, and a subagent's results have no details."""

    hides_carriage_returns = True

    def __init__(self, project):
        self.project, self.chance = project, project.chance
        self.main = self.thread = Transcript(cwd=str(project.root))
        self.folder = project.root
        self.keeps_copies = self.chance.random() < 0.5  # or else only hunks
        if project.is_tame:
            for name in TRACKED:
                self.read(name)

    def act(self):
        actions = {self.read: 12, self.edit: 30, self.write: 7, self.run: 16, self.cd: 2, self.refused: 2}
        if self.thread is self.main:
            actions |= {self.delegate: 1, self.rewind: 0.5}
        self.chance.choices(list(actions), weights=actions.values())[0]()

    def bytes(self):
        return self.main.bytes()

    def _record(self, tool, arguments, output, *, details=None, error=False, **step):
        details = details if self.thread is self.main else None
        call_id = self.thread.tool(tool, arguments, output, details=details, error=error)
        self.project.note(call_id, f"{tool} {arguments} -> {output[:60]!r}", **step)

    def _text(self, name):
        return self.project.tree[name].replace("\r\n", "\n") if name in self.project.tree else None

    def read(self, name=None):
        name = name or self.project.existing()
        path, text = str(self.project.root / name), self._text(name)
        if not text:
            return
        lines = text.split("\n")
        start, length = self.chance.choice([(0, len(lines)), (self.chance.randrange(len(lines)), 8)])
        shown = "\n".join(f"{number:>6}→{line}" for number, line in enumerate(lines[start:][:length], start + 1))
        file = {"filePath": path, "startLine": start + 1, "totalLines": len(lines)}
        self._record("Read", {"file_path": path}, shown, details={"type": "text", "file": file})

    def edit(self):
        name, chance = self.project.existing(), self.chance
        path, before = self.project.root / name, self._text(name)
        if not before:
            return
        lines = split_lines(before)
        old = "".join(lines[chance.randrange(len(lines)) :][: chance.randint(1, 3)])
        added = self.project.text(chance.randint(1, 3))
        new = chance.choice([added, added + old, old.removesuffix("\n") + "\n" + added, ""])
        if chance.random() < 0.7:
            old, new = old.removesuffix("\n"), new.removesuffix("\n")
        if everywhere := chance.random() < 0.1:
            old, new = "shared", f"shared {self.project.word()}"
        arguments = {"file_path": str(path), "old_string": old, "new_string": new, "replace_all": everywhere}
        if not old or old not in before or (before.count(old) > 1 and not everywhere):
            self._record("Edit", arguments, "<tool_use_error>No unique match.</tool_use_error>", error=True)
            return
        takes_line_end = not new and not old.endswith("\n") and f"{old}\n" in before
        after = before.replace(f"{old}\n" if takes_line_end else old, new)
        put(path, after.replace("\n", "\r\n") if "\r\n" in self.project.tree[name] else after)
        self._record("Edit", arguments, "Updated.", details=self._details(path, before, after))

    def write(self):
        name = self.project.name()
        path, before = self.project.root / name, self._text(name)
        if before == "":
            return  # the record cannot tell an empty file from none
        after = self.project.text(self.chance.randint(0, 6)) + self.chance.choice(["", before or ""])
        put(path, after)
        output = f"File created successfully at: {path}" if before is None else "Updated."
        details = self._details(path, before or "", after) | {"type": "create" if before is None else "update"}
        self._record("Write", {"file_path": str(path), "content": after}, output, details=details, wrote_whole=after)

    def _details(self, path, before, after):
        copy = before if self.keeps_copies else None
        return {"filePath": str(path), "originalFile": copy, "structuredPatch": structured_patch(before, after)}

    def run(self):
        command, is_opaque = self.project.command(self.folder)
        code, output = shell(command, self.folder)
        output = f"Exit code {code}\n{output}" if code else output
        self._record("Bash", {"command": command}, output.strip(), error=code != 0, is_opaque=is_opaque)

    def cd(self):
        if self.thread is self.main:
            self.folder = self.chance.choice([self.project.root, self.project.root / "sub"])
            self._record("Bash", {"command": f"cd {shlex.quote(str(self.folder))}"}, "")
            self.main.common["cwd"] = str(self.folder)

    def refused(self):
        write = {"file_path": str(self.project.root / self.project.name()), "content": self.project.text(2)}
        tool, arguments = self.chance.choice([("Write", write), ("Bash", {"command": "rm a.py"})])
        self._record(tool, arguments, REFUSAL, error=True)

    def delegate(self):
        name = f"helper{len(self.main.records)}"
        call_id = self.main.call("Agent", {"prompt": name})
        self.thread = Transcript(None, cwd=str(self.folder), isSidechain=True, agentId=name)
        self.thread.now = self.main.now
        self.thread.prompt(name)
        for _ in range(4):
            self.act()
        self.main.records += self.thread.records
        self.main.now, self.thread = self.thread.now, self.main
        self.main.result(call_id, "Done.", details={"agentId": name})

    def rewind(self):
        """The person takes back the conversation, and perhaps the files."""
        self.main.reply("Ready.")
        fork, tree = self.main.parent, self.project.tree
        self.main.prompt("Try it.")
        self.edit()
        if self.chance.random() < 0.5:
            for name, text in tree.items():
                put(self.project.root / name, text)
        self.main.parent = fork
        self.main.prompt("No, try another way.")
        self._record("Bash", {"command": "true"}, "", is_opaque=True)


class Codex:
    """Its patches match whole lines whatever space ends them, and always leave a newline at the end of the file."""

    hides_carriage_returns = False

    def __init__(self, project):
        self.project, self.chance = project, project.chance
        self.records, self.patched = [], set()
        self.records_changes = self.chance.random() < 0.6  # older versions do not
        self._add("session_meta", id="simulated", cwd=str(project.root))
        self._add("response_item", type="message", role="user", content=[{"type": "input_text", "text": "Go on."}])
        if project.is_tame:
            for name in TRACKED:
                self._run(f"cat '{name}'", project.root, is_opaque=False)

    def act(self):
        self.chance.choices([self.run, self.update, self.add, self.delete], weights=[12, 12, 2, 1])[0]()

    def bytes(self):
        return "".join(json.dumps(record) + "\n" for record in self.records).encode()

    def _add(self, kind, **payload):
        self.records.append({"timestamp": "2026-03-01T09:00:00Z", "type": kind, "payload": payload})

    def run(self):
        folder = self.chance.choice([self.project.root, self.project.root / "sub"])
        command, is_opaque = self.project.command(folder)
        self._run(command, folder, is_opaque)

    def _run(self, command, folder, is_opaque):
        code, output = shell(command, folder)
        call_id, arguments = f"c{len(self.records)}", json.dumps({"cmd": command, "workdir": str(folder)})
        header = f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n"
        self._add("response_item", type="function_call", call_id=call_id, name="exec_command", arguments=arguments)
        self._add("response_item", type="function_call_output", call_id=call_id, output=header + output)
        self.project.note(call_id, f"{arguments} -> {output[:60]!r}", is_opaque=is_opaque)

    def _record(self, name, body, change, **step):
        """It failed if there is no change."""
        call_id, patch = f"c{len(self.records)}", f"*** Begin Patch\n{body}*** End Patch"
        self._add("response_item", type="custom_tool_call", call_id=call_id, name="apply_patch", input=patch)
        if change:
            self.patched.add(name)
        if change and self.records_changes:
            changes = {str(self.project.root / name): change}
            self._add("event_msg", type="patch_apply_end", call_id=call_id, success=True, changes=changes)
        success = json.dumps({"output": "Success.", "metadata": {"exit_code": 0}})
        output = success if change else "apply_patch verification failed: Failed to find expected lines"
        self._add("response_item", type="custom_tool_call_output", call_id=call_id, output=output)
        self.project.note(call_id, f"{body!r} -> {output[:30]}", **step)

    def add(self):
        """It replaces a file that is there. Only if that was used before can the record tell."""
        name, text = self.project.name(), self.project.text(self.chance.randint(1, 6))
        if name in self.project.tree and name not in self.patched:
            return
        put(self.project.root / name, text)
        body = f"*** Add File: {name}\n" + "".join(f"+{line}" for line in split_lines(text))
        self._record(name, body, {"type": "add", "content": text}, wrote_whole=text)

    def delete(self):
        name = self.project.existing()
        if (text := self.project.tree.get(name)) is not None:
            (self.project.root / name).unlink()
            self._record(name, f"*** Delete File: {name}\n", {"type": "delete", "content": text})

    def update(self):
        name, chance = self.project.existing(), self.chance
        if not (before := self.project.tree.get(name)):
            return
        free = [other for other in ("c.py", "new.txt") if other not in self.project.tree]
        target = chance.choice(free) if free and chance.random() < 0.1 else name
        body = f"*** Update File: {name}\n" + (f"*** Move to: {target}\n" if target != name else "")
        lines = before.removesuffix("\n").split("\n")
        bare, made, position = [line.rstrip() for line in lines], [], 0
        for start in sorted(chance.sample(range(len(lines)), k=min(len(lines), chance.randint(1, 2)))):
            old = bare[start : start + chance.randint(1, 4)]
            place = next((at for at in range(position, len(bare)) if bare[at : at + len(old)] == old), None)
            kept, added = chance.randrange(len(old)), self.project.text(chance.randint(1, 2)).splitlines()
            marked = [*(f" {line}" for line in old[:kept]), f"-{old[kept]}", *(f"+{line}" for line in added)]
            body += "".join(f"{line}\n" for line in ["@@", *marked, *(f" {line}" for line in old[kept + 1 :])])
            if place is None:
                self._record(name, body, None)
                return
            made += [*lines[position:place], *old[:kept], *added, *old[kept + 1 :]]
            position = place + len(old)
        after = "\n".join([*made, *lines[position:]])
        after += "" if after.endswith("\n") else "\n"
        (self.project.root / name).unlink()
        put(self.project.root / target, after)
        moved = str(self.project.root / target) if target != name else None
        diff = "".join(unified(before, after, context=1))
        self._record(name, body, {"type": "update", "unified_diff": diff, "move_path": moved})
