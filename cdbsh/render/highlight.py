"""Syntax highlighting that no page can make slow."""

from contextlib import suppress

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound
from rich.style import Style
from rich.syntax import ANSISyntaxTheme

from cdbsh.render.colors import AMBER, BLUE, CYAN, GREEN, MAGENTA, RED
from cdbsh.system.timers import every

MAX_CHARACTERS = 200_000
MAX_LINE = 2000
MAX_SECONDS = 1.0

_THEME = ANSISyntaxTheme(
    {
        Token: Style(),
        Token.Comment: Style(dim=True),
        Token.Keyword: Style(color=BLUE),
        Token.Operator.Word: Style(color=BLUE),
        Token.Name.Tag: Style(color=BLUE),
        Token.Name.Builtin: Style(color=CYAN),
        Token.Name.Attribute: Style(color=CYAN),
        Token.Name.Class: Style(color=GREEN),
        Token.Name.Function: Style(color=GREEN),
        Token.Name.Decorator: Style(color=MAGENTA),
        Token.String: Style(color=AMBER),
        Token.Number: Style(color=CYAN),
        Token.Generic.Deleted: Style(color=RED),
        Token.Generic.Inserted: Style(color=GREEN),
        Token.Generic.Heading: Style(bold=True),
        Token.Generic.Subheading: Style(color=CYAN),
    }
)


def highlighted(text: str, language: str) -> list[tuple[str, Style | None]]:
    """The text in styled parts, or in one plain part if it is too large or its lexer too slow."""
    lexer = _lexer(language) if language else None
    if lexer and len(text) <= MAX_CHARACTERS and max(map(len, text.split("\n"))) <= MAX_LINE:
        with suppress(TimeoutError), every(MAX_SECONDS, _give_up):
            tokens = [(part, token) for _, token, part in lexer.get_tokens_unprocessed(text + "\n")]
            if "".join(part for part, _ in tokens) == text + "\n":
                tokens[-1] = (tokens[-1][0].removesuffix("\n"), tokens[-1][1])
                return [(part, _THEME.get_style_for_token(token)) for part, token in tokens]
    return [(text, None)]


def _lexer(language: str) -> Lexer | None:
    with suppress(ClassNotFound):
        name = language.replace("\\", "/").rpartition("/")[2]
        return get_lexer_for_filename(name) if "." in name or name != language else get_lexer_by_name(name)
    return None


def _give_up() -> None:
    """Lexers backtrack. Where there is no timer to call this, the size limits must do."""
    raise TimeoutError
