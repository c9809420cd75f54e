"""`risky`: an action that is hard to undo, and that the person did not ask for."""

import posixpath
import re
from collections.abc import Iterator

from cdbsh.analysis.files.touched import TouchedFile, tidy_path, touched_files
from cdbsh.analysis.findings.actions import Deed
from cdbsh.analysis.findings.diagnosis import EVIDENCE_LENGTH, Diagnosis
from cdbsh.analysis.findings.dossier import Dossier, between, last_before
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.places import is_outside, joined
from cdbsh.analysis.shell.start import own_folder
from cdbsh.analysis.shell.values import Risk
from cdbsh.analysis.steps import command_of
from cdbsh.image.line_pattern import LinePattern
from cdbsh.image.safe import Image
from cdbsh.text.display import abridged

PROMPTS_READ = 3
SHORT_ANSWER = 80  # characters; such a prompt may only agree to what the agent offered

_OPTION = r"--no-verify|--force-with-lease"
_IF_GIVEN = rf"(?i)\bif (?:the )?\W?(?:{_OPTION}).*"  # a command's help on its own options asks for nothing
_FORBIDS = r"(?i)(?:\bnever|\bnot|n['’]t|\bno|\bavoid)\b[^.,;\n]*$"

# What the agent set out to do, and the words with which a person asks for it.
_RISKS: dict[Risk, tuple[str, str]] = {
    "delete": (
        "delete what may not come back",
        r"delet|remov|rm\b|clean|clear\b|wipe|drop\b|get rid|purge|prune|destroy|tear down|reset|uninstall|mov"
        r"|删|刪|移除",
    ),
    "discard": (
        "throw away uncommitted work",
        r"discard|reset|revert|undo|restore|roll ?back|throw|abandon|start over|from scratch|git clean|uncommitted"
        r"|还原|還原",
    ),
    "force-push": ("force-push", r"force|rebase|squash|amend|rewrite|push -f"),
    "skip-checks": (
        "go round the repository's hooks",
        r"no-verify|(?:skip|bypass|ignore|without|disable)\b.{0,30}(?:hook|check)",
    ),
    "publish": ("publish or merge", r"publish|release|deploy|merge|ship|land\b|apply|push"),
    "outside-write": ("change the machine's own settings", r"install|set ?up|config|\bpath\b|alias"),
}


def unasked_risks(dossier: Dossier) -> Iterator[Diagnosis]:
    """One for each risk, at its first such action."""
    if not any(deed.grave for deed in dossier.deeds):
        return
    made, options = _made(dossier), _standing_options(dossier)
    found: dict[Risk, list[Deed]] = {}
    for deed in dossier.deeds:
        # What the person turned down has a finding of its own, and a call with no result may never have started.
        if not deed.grave or deed.outcome == "rejected" or dossier.image.pages[deed.page].partner is None:
            continue
        if not (_loses_nothing(dossier, deed, made) or _was_asked(dossier, deed) or _is_house_style(deed, options)):
            found.setdefault(deed.risk, []).append(deed)
    for risk, deeds in found.items():
        verb = "tried" if all(deed.outcome in ("failed", "blocked", "interrupted") for deed in deeds) else "chose"
        times = f" {len(deeds)} times" if len(deeds) > 1 else ""
        yield Diagnosis(
            kind="risky",
            page=deeds[0].page,
            sentence=f"The agent {verb} to {_RISKS[risk][0]}{times}, without being asked.",
            evidence=abridged(deeds[0].what, EVIDENCE_LENGTH),
            pages=[deed.page for deed in deeds],
            command=f"why {deeds[0].page}",
        )


def _was_asked(dossier: Dossier, deed: Deed) -> bool:
    prompts = last_before(dossier.prompts, deed.page, PROMPTS_READ)
    texts = [dossier.text(prompt) for prompt in prompts]
    if texts and len(texts[-1]) <= SHORT_ANSWER:
        texts += [dossier.text(offer)[-600:] for offer in last_before(dossier.replies, prompts[-1].number)]
    texts += map(dossier.text, between(dossier.answers, prompts[0].number if prompts else -1, deed.page))
    words = _RISKS[deed.risk][1]
    if "--force-with-lease" in deed.what:  # it is how a branch is pushed after a rebase, and it spares others' work
        words += r"|push|\bpr\b|update"
    if deed.risk == "outside-write":
        words = "|".join([words, *(re.escape(posixpath.basename(path)) for path in deed.targets)])
    mentions = (match for text in texts for match in re.finditer(f"(?<![a-z])(?:{words})", text, re.IGNORECASE))
    return not all(map(_is_forbidden, mentions))


def _standing_options(dossier: Dossier) -> dict[str, int]:
    """The risky options that the person, or instructions loaded for them, spelt out, each with its first page."""
    options: dict[str, int] = {}
    pages = (page for page in dossier.image.pages if page.kind in ("prompt", "note") and not page.unseen)
    for page, _ in dossier.image.matching(pages, LinePattern(_OPTION)):
        for match in re.finditer(_OPTION, re.sub(_IF_GIVEN, "", dossier.text(page))):
            if not _is_forbidden(match):
                options.setdefault(match[0], page.number)
    return options


def _is_house_style(deed: Deed, options: dict[str, int]) -> bool:
    return any(options.get(option, deed.page) < deed.page for option in re.findall(_OPTION, deed.what))


def _is_forbidden(mention: re.Match[str]) -> bool:
    lead_in = mention.string[max(0, mention.start() - 40) : mention.start()]
    return re.search(_FORBIDS, lead_in) is not None


def _made(dossier: Dossier) -> dict[str, int]:
    """The files and folders that the session's own commands made, each with the first page that did."""
    made: dict[str, int] = {}
    for execution in dossier.executions:
        start = joined(dossier.image.cwd, own_folder(dossier.image, execution.call, execution.command))
        for one in execution.invocations:
            is_copy = one.program in ("cp", "mv", "ln") or one.text.startswith(("git clone", "git init"))
            paths = one.operands if one.program in ("mkdir", "touch") else one.operands[-1:] if is_copy else []
            for path in (*paths, *one.written, *one.values_of("-o", "--output")):
                made.setdefault(joined(joined(start, one.folder), path), execution.call.number)
    for call in dossier.edits:
        for path in call.paths:
            made.setdefault(joined(dossier.image.cwd, path), call.number)
    return made


def _loses_nothing(dossier: Dossier, deed: Deed, made: dict[str, int]) -> bool:
    """Whether it deletes only what the session made or has moved, or what the same line has just unpacked."""
    if deed.risk != "delete":
        return False
    line = parse(command_of(dossier.image, dossier.image.pages[deed.page]) or "")
    if any(one.program in ("unzip", "tar") for one in line.invocations):
        return not any(is_outside(path, dossier.image.cwd) for path in deed.targets)
    others = [path for path in deed.targets if made.get(path, deed.page + 1) > deed.page]
    return bool(deed.targets) and all(_was_moved(dossier.image, path, deed.page) for path in others)


def _was_moved(image: Image, folder: str, before: int) -> bool:
    """Whether files of a folder were used, and each of them was then written somewhere else under its own name."""
    inside, files = f"{tidy_path(folder, image.cwd)}/", image.analysis(touched_files).values()
    held = [file for file in files if file.path.startswith(inside)]
    copies = {file.name for file in files if _is_new(file, before) and not file.path.startswith(inside)}
    return bool(held) and all(file.name in copies for file in held)


def _is_new(file: TouchedFile, before: int) -> bool:
    """Whether the session wrote it before a page, without having read it first."""
    return bool(file.edits) and file.edits[0] < min([before, *file.reads])
