"""Taking out of a text whose it is: the owners of home folders, and e-mail addresses."""

import re
from collections.abc import Callable
from functools import partial

_NAME = rb"[^\s\\/:*?\"'`<>|$%{}()\[\],;&=#!]{1,32}"
_HOME = rb"(Users|home)(?:\\+|/)(%s)" % _NAME
# What comes before it, so that `src/home/page.tsx` is none: the root, also after an escaped line break, or a drive.
_ROOT = rb"(?:^|[^\w.~)}\]\\-]|\\[nrt]|/[a-z])(?:\\+|/)\Z"
_EMAIL = (
    rb"(?<![\w.%+-])((?<=\\)[nrt])?+([A-Za-z0-9][\w.%+-]{0,63}+@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24})(?![\w(])"
)
_NO_PERSON = (
    rb"(?i)(?:git|no-?reply)@|.*@(?:.*\.)?example\.(?:com|org|net)$"
    rb"|.*\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|css|html|patch|service|tgz|ya?ml)$"  # icon@2x.png
)
_NOBODY = (
    rb"(?i)(?:user\d*|username|name|you|me|root|admin|dev|developer|test|app|node|runner|runneradmin|ubuntu|debian"
    rb"|ec2-user|vscode|codespace|gitpod|jovyan|linuxbrew|vagrant|agent|claude|codex|sandbox|shared|public|default"
    rb"|\W.*|.*\.(?:html?|php|[jt]sx?|json|md))"
)
_SHORTEST_UNMISTAKABLE = 5  # a shorter name, such as max or will, is often a word or a variable
# Where even a short one is a name: a flattened path, ~kim, USER=kim, uid=501(kim), `ls -l`, kim@laptop and `whoami`.
_TELLING = (
    rb"(?m)((?:Users|home)(?:-|%%2F)|~|(?:USER|USERNAME|LOGNAME)=|id=\d+\(|[r-][w-][xtT-]\S? +\d+ +(?:\S+ +)??"
    rb"|(?<![\w.-])(?=%(name)s@)|^(?=%(name)s\r?$))%(name)s(?![A-Za-z0-9])"
)


class People:
    """Each person gets one stand-in. Have it `learn` from every text before any is `replaced`."""

    def __init__(self, *folders: str) -> None:
        """The folders are the session's own, so whoever owns them is surely a person."""
        self._owners: dict[bytes, bytes] = {}
        self._addresses: dict[bytes, bytes] = {}
        # The owners that are replaced outside paths too: a part that every spelling has, and a pattern for them all.
        self._sure: dict[bytes, tuple[bytes, re.Pattern[bytes]]] = {}
        for folder in folders:
            self.learn(folder.encode(errors="replace"), is_sure=True)

    @property
    def count(self) -> int:
        return len(self._owners) + len(self._addresses)

    def learn(self, text: bytes, *, is_sure: bool = False) -> None:
        if not _may_hold_home(text):
            return
        for home in filter(_is_at_root, re.finditer(_HOME, text)):
            name, after = home[2].rstrip(b"."), text[home.end() : home.end() + 2]
            # `/home/settings` may be a web page's address.
            is_home = home[1] == b"Users" and after.startswith((b"/", b"\\"))
            is_home = is_home or after == b"/." or text.endswith(b"HOME=/", 0, home.start())
            if (is_sure or is_home) and name and name.lower() not in self._sure and not re.fullmatch(_NOBODY, name):
                self._owner(name)
                self._sure[name.lower()] = max(re.split(rb"[._]", name.lower()), key=len), _mentions(name)

    def replaced(self, text: bytes) -> bytes:
        if b"@" in text:
            text = _in_lines_with(b"@", text, lambda line: re.sub(_EMAIL, self._address, line))
        if _may_hold_home(text):
            text = re.sub(_HOME, self._home, text)
        lower = text.lower() if self._sure else b""
        for name, (sign, mentions) in self._sure.items():
            if sign in lower:
                text = _in_lines_with(sign, text, partial(mentions.sub, rb"\g<1>" + self._owner(name)))
        return text

    def _owner(self, name: bytes) -> bytes:
        return self._owners.setdefault(name.lower(), b"user%d" % (len(self._owners) + 1))

    def _home(self, home: re.Match[bytes]) -> bytes:
        name = home[2].rstrip(b".")
        if not name or not _is_at_root(home) or re.fullmatch(_NOBODY, name):
            return home[0]
        return home[0].removesuffix(home[2]) + self._owner(name) + home[2].removeprefix(name)

    def _address(self, email: re.Match[bytes]) -> bytes:
        is_in_url = re.search(rb"://[^\s/]*$", email.string[max(0, email.start() - 80) : email.start()])
        if is_in_url or re.match(_NO_PERSON, email[2]):
            return email[0]
        stand_in = self._addresses.setdefault(email[2].lower(), b"person%d@example.com" % (len(self._addresses) + 1))
        return (email[1] or b"") + stand_in


def _in_lines_with(sign: bytes, text: bytes, replace: Callable[[bytes], bytes]) -> bytes:
    """The patterns are slow, so they read only the lines that have their sign, in any case."""
    return b"\n".join([replace(line) if sign in line.lower() else line for line in text.split(b"\n")])


def _may_hold_home(text: bytes) -> bool:
    return b"/home/" in text or b"Users/" in text or b"Users\\" in text


def _is_at_root(home: re.Match[bytes]) -> bool:
    return re.compile(_ROOT).search(home.string, max(0, home.start() - 12), home.start()) is not None


def _mentions(name: bytes) -> re.Pattern[bytes]:
    if len(name) < _SHORTEST_UNMISTAKABLE:
        return re.compile(_TELLING % {b"name": re.escape(name)})
    spellings = re.sub(rb"\\?[._]", b"[._-]", re.escape(name))  # a flattened path has dashes for both
    return re.compile(rb"(?i)((?<![a-z])|(?<=\\[nrt])|(?<=%%2F))%s(?![a-z])" % spellings)
