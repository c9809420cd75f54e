"""Reading bash, with tree-sitter's grammar."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from cdbsh.analysis.shell.places import moved_to
from cdbsh.analysis.shell.values import CommandLine, Invocation, Redirect, program_name

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

LONGEST_VARIABLE = 1000  # so that `a=$a$a`, said again and again, cannot fill the memory

_JOINTS = {"&&": "&&", "||": "||", "|": "|", "|&": "|"}
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_BRANCHES = ("if_statement", "do_group", "case_item", "function_definition")
# The usual way to pass a long message: "$(cat <<'EOF' ... EOF)".
_QUOTED_DOCUMENT = r"""(?s)"\$\(cat << ?'(\w+)'\n(?P<body>.*)\n\1\n *\)\""""
_VARIABLE = r"\$(?:(\w+)|\{(\w+)\})"


def read_bash(command: str) -> CommandLine:
    root = _parser().parse(command.encode(errors="replace")).root_node
    walk = _Walk()
    # A long chain of `&&` is a deep tree, so the walk keeps its own stack.
    stack = [walk.visit(root)]
    while stack:
        if (child := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(walk.visit(child))
    return CommandLine(tuple(walk.found), is_whole=not root.has_error)


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


class _Walk:
    """Goes through a tree in the order of its text. Each method yields the nodes to visit before it goes on."""

    def __init__(self) -> None:
        self.found: list[Invocation] = []
        self._variables: dict[str, str] = {}
        self._folder = "."
        self._joint = ""
        self._branches = 0
        self._hiders = 0

    def visit(self, node: "Node") -> Iterator["Node"]:
        if node.type in _JOINTS:
            self._joint = _JOINTS[node.type]
        elif node.type == "command":
            yield from self._command(node)
        elif node.type == "redirected_statement":
            yield from self._redirected(node)
        elif node.type == "variable_assignment":
            yield from self._assignment(node)
        elif node.type == "subshell" or node.type in _SUBSTITUTIONS:
            folder = self._folder
            yield from self._parts(node)
            self._folder = folder
        elif node.type in _BRANCHES:
            self._branches += 1
            yield from node.children
            self._branches -= 1
        elif node.type == "test_command":
            yield from _substitutions([node])
            self._add(Invocation("test", path="test"))
        else:
            if node.type == "for_statement":
                self._variables.pop(_text(node.child_by_field_name("variable")), None)
            yield from self._parts(node)

    def _parts(self, node: "Node") -> Iterator["Node"]:
        children = node.children
        for child, following in zip_longest(children, children[1:]):
            after = following.type if following else ""
            is_piped_group = _JOINTS.get(after) == "|" and _ends_in_group(child)
            hides_exit = node.type == "negated_command" or after == "&" or is_piped_group
            self._hiders += hides_exit
            yield child
            self._hiders -= hides_exit

    def _add(self, invocation: Invocation) -> None:
        self.found.append(
            invocation._replace(
                folder=self._folder, joint=self._joint, conditional=self._branches > 0, hides_exit=self._hiders > 0
            )
        )
        self._joint = ""

    def _command(self, node: "Node") -> Iterator["Node"]:
        first, joint, self._joint = len(self.found), self._joint, ""
        yield from _substitutions(node.children)
        for index in range(first, len(self.found)):
            if self.found[index].feeds is None:
                self.found[index] = self.found[index]._replace(feeds=len(self.found))
        self._joint = joint
        path = self._word(node.child_by_field_name("name"))
        invocation = Invocation(
            program=program_name(path),
            arguments=tuple(map(self._word, node.children_by_field_name("argument"))),
            path=path,
            variables=tuple(self._word(child) for child in node.children if child.type == "variable_assignment"),
        )
        for redirect in node.children_by_field_name("redirect"):
            invocation = self._with_redirect(invocation, redirect)
        self._add(invocation)
        self._folder = moved_to(invocation, self._folder)

    def _assignment(self, node: "Node") -> Iterator["Node"]:
        yield from _substitutions([node])
        name, value = _text(node.child_by_field_name("name")), self._word(node.child_by_field_name("value"))
        if len(value) <= LONGEST_VARIABLE and node.children[1].type == "=":
            self._variables[name] = value
        else:
            self._variables.pop(name, None)

    def _redirected(self, node: "Node") -> Iterator["Node"]:
        """The grammar hangs a redirection on a whole list or pipeline; the shell gives it to the last command."""
        first = len(self.found)
        redirects = [child for child in node.children if child.type in _REDIRECTS]
        yield from (child for child in node.children if child.type not in _REDIRECTS)
        if _ends_in_group(node.child_by_field_name("body")) or len(self.found) == first:
            self._add(Invocation(""))
        owner = len(self.found) - 1
        for redirect in redirects:
            self.found[owner] = self._with_redirect(self.found[owner], redirect)
            if redirect.type == "heredoc_redirect":
                # The rest of the line on which a here-document opens is inside its node.
                yield from (child for child in redirect.children if child.type not in _REDIRECTS)
            else:
                yield from _substitutions([redirect])

    def _with_redirect(self, invocation: Invocation, node: "Node") -> Invocation:
        if node.type == "herestring_redirect":
            text = self._word(node.children[-1])
            return invocation._replace(stdin=text + "\n", stdin_expands="$" in text or "`" in text)
        if node.type == "heredoc_redirect":
            for inner in node.children_by_field_name("redirect"):
                invocation = self._with_redirect(invocation, inner)
            text, expands = _here_document(node)
            more = tuple(map(self._word, node.children_by_field_name("argument")))
            return invocation._replace(stdin=text, stdin_expands=expands, arguments=invocation.arguments + more)
        target, *rest = [self._word(child) for child in node.children_by_field_name("destination")] or [""]
        operator = "".join(
            _text(child) for child in node.children if child.type == "file_descriptor" or not child.is_named
        )
        return invocation._replace(
            redirects=(*invocation.redirects, Redirect(operator, target)), arguments=(*invocation.arguments, *rest)
        )

    def _word(self, node: "Node | None") -> str:
        if node is None:
            return ""
        if node.type in ("command_name", "concatenation", "variable_assignment"):
            return "".join(map(self._word, node.children))
        text = _text(node)
        if node.type == "raw_string":
            return text[1:-1]
        if node.type == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
        if node.type == "string" and (quoted := re.fullmatch(_QUOTED_DOCUMENT, text)):
            return quoted["body"]
        if node.type == "string":
            return re.sub(rf'{_VARIABLE}|\\([$`"\\\n])', self._expand, text[1:-1])
        if node.type == "word" and re.match(r"[A-Za-z]:\\|\.\.?\\\w", text):
            return text  # a Windows path, whose backslashes escape nothing
        if node.type in ("word", "simple_expansion", "expansion"):
            return re.sub(rf"(?s){_VARIABLE}|\\(.)", self._expand, text)
        return text

    def _expand(self, match: re.Match[str]) -> str:
        if escaped := match[3]:
            return escaped.strip("\n")
        return self._variables.get(match[1] or match[2], match[0])


def _text(node: "Node | None") -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _substitutions(nodes: Iterable["Node"]) -> Iterator["Node"]:
    """The outermost `$(...)` and `<(...)` within these nodes."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        if node.type in _SUBSTITUTIONS:
            yield node
        else:
            stack += node.named_children[::-1]


def _ends_in_group(node: "Node | None") -> bool:
    """Whether what is redirected or piped is the output of several commands, as in `{ a; b; } > file`."""
    while node is not None and node.type in ("list", "pipeline", "negated_command", "redirected_statement"):
        node = node.child_by_field_name("body") if node.type == "redirected_statement" else node.children[-1]
    return node is None or node.type != "command"


def _here_document(node: "Node") -> tuple[str, bool]:
    """Its text, and whether the shell would expand something in it."""
    parts = {child.type: child for child in node.children}
    body = parts.get("heredoc_body") or parts.get("heredoc_end")
    if body is None:
        return "", True
    # The grammar skips the white space at the start of the body, so the text is cut from the line before it.
    source = node.text or b""
    opening_ends = (body.prev_sibling or body).end_byte - node.start_byte
    closing_starts = parts.get("heredoc_end", body).start_byte - node.start_byte
    text = source[source.find(b"\n", opening_ends) + 1 : closing_starts].decode(errors="replace")
    if "<<-" in parts:
        text = re.sub(r"(?m)^\t+", "", text)
    is_quoted = re.search(r"""['"\\]""", _text(parts.get("heredoc_start"))) is not None
    return text, not is_quoted and re.search(r"[$`\\]", text) is not None
