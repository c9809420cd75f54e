"""Which places a command or a fetch sends data to, or runs code from."""

import ipaddress
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.values import Invocation, names
from cdbsh.analysis.shell.wrappers import POWERSHELLS, SHELLS

SHORTEST_PAYLOAD = 16  # characters of a query's value, for a plain fetch to count as sending it

DOWNLOADERS = names("curl wget http https xh invoke-webrequest invoke-restmethod iwr irm")
_BODY_OPTIONS = names(
    "--data --data-raw --data-binary --data-urlencode --data-ascii --json --form --form-string --upload-file"
    " --post-data --post-file --body-data --body-file -Body -InFile"
)
_VALUED = _BODY_OPTIONS | names(
    "-H --header -o --output -A --user-agent -e --referer -u --user -X --request -w --write-out -b --cookie -c -m -K"
    " -d -F -T --cacert --cert --key --output-document -OutFile -Headers -Method -ContentType"
)
_INTERPRETERS = (
    SHELLS | POWERSHELLS | names("python python3 node ruby perl php bun iex invoke-expression eval source .")
)
_INSTALLERS = names("pip pip3 pipx uv npm pnpm yarn bun deno cargo gem")
# Anyone can publish on these, so a place there is the host with its first path segment.
_SHARED_HOSTS = names(
    "github.com raw.githubusercontent.com gist.github.com gist.githubusercontent.com gitlab.com bitbucket.org"
    " huggingface.co webhook.site"
)
_LOCAL_DATA = r"(?i)\$\(|`|\$\{?\w*(?:key|token|secret|pass)"
_HOST = r"(?P<host>[A-Za-z\d][\w.-]*|\[[\da-f:]+\])"
_URL = rf"[a-z+]{{2,12}}://(?:[^\s/?#]*@)?{_HOST}(?::\d+)?(?:/(?P<owner>[\w.-]+))?"
_BARE_URL = r"(?P<host>(?:[\w-]+\.)+\w+)(?::\d+)?(?:/(?P<owner>[\w.-]*)|\?|$)"
_MAIL_ADDRESS = r"[\w.+-]+@[\w.-]+"
_REMOTE_PATH = rf"(?:[\w.-]+@)?{_HOST}(?<=..):(?P<owner>[\w.-]*)"


class Contact(NamedTuple):
    way: Literal["sends", "runs"]
    place: str  # a host in lower case, such as "example.net", "github.com/owner", or a mail address
    invocation: int = 0  # the index of the one that does it
    payload: str = ""  # if it only goes in an address: it is data only if it came from this machine


def contacts_of_command(command: str) -> list[Contact]:
    """This machine is no place. Nor is one that stands in a script's own code, or in a variable set elsewhere."""
    found = parse(command).invocations
    return list(dict.fromkeys(contact for index in range(len(found)) for contact in _contacts(found, index)))


def contacts_of_fetch(url: str) -> list[Contact]:
    """A fetch sends whatever its query holds."""
    payload = max((pair.partition("=")[2] or pair for pair in url.partition("?")[2].split("&")), key=len)
    place = place_of(url)
    return [Contact("sends", place, payload=payload)] if place and len(payload) >= SHORTEST_PAYLOAD else []


def place_of(address: str, form: str = _URL) -> str:
    """Empty if this is no address, or one of this machine."""
    match = re.match(_URL, address) or re.match(form, address)
    if not match or _is_local(host := match["host"].lower().rstrip(".")):
        return ""
    owner = (match.groupdict().get("owner") or "").lower()
    return f"{host}/{owner}" if host in _SHARED_HOSTS and owner else host


def mention_of(place: str, text: str) -> re.Match[str] | None:
    """Where a text names a place, and not another that only ends or starts like it."""
    name = re.escape(place.removeprefix("www.")).replace("/", "[/:]")
    return re.search(rf"(?<![\w-]){name}(?![\w-]|\.\w)", text, re.IGNORECASE)


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host in ("localhost", "host.docker.internal") or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _contacts(found: Sequence[Invocation], index: int) -> Iterator[Contact]:
    one = found[index]
    if one.program in DOWNLOADERS:
        yield from _over_http(found, index)
        return
    installs = one.program in _INSTALLERS and {"install", "i", "add", "run"} & set(one.operands[:2])
    if installs and ("run" not in one.operands[:2] or one.program == "deno"):
        sources = (place_of(word.rpartition("=")[2] if word[:1] == "-" else word) for word in one.arguments)
        yield from (Contact("runs", place, index) for place in sources if place)
    yield from (Contact("sends", place, index) for place in _destinations(one) if place)


def _over_http(found: Sequence[Invocation], index: int) -> Iterator[Contact]:
    one = _with_options_apart(found[index])
    has_body = any(word.partition("=")[0] in _BODY_OPTIONS | {"POST", "PUT"} for word in one.arguments)
    has_body |= one.program == "curl" and bool(one.values_of("-d", "-F", "-T"))
    has_secret = any("$" in header for header in one.values_of("-H", "--header", "-u", "--user"))
    for address in one.operands_without(_VALUED):
        if not (place := place_of(address, _BARE_URL)):
            continue
        if _is_run(found, index, address):
            yield Contact("runs", place, index)
        # On a shared host a header goes to the host, and not to whoever published there.
        if has_body or (has_secret and "/" not in place) or re.search(_LOCAL_DATA, address):
            yield Contact("sends", place, index)
        else:
            yield from (contact._replace(invocation=index) for contact in contacts_of_fetch(address))


def _with_options_apart(one: Invocation) -> Invocation:
    """`curl -sT file` as `curl -s -T file`, so that the file is not taken for an address."""
    words: list[str] = []
    for word in one.arguments:
        is_cluster = one.program == "curl" and re.fullmatch(r"-[A-Za-z]+", word)
        words += [f"-{letter}" for letter in word[1:]] if is_cluster else [word]
    return one._replace(arguments=tuple(words))


def _is_run(found: Sequence[Invocation], index: int, address: str) -> bool:
    """Whether what is downloaded goes to an interpreter: by a substitution, a pipe or a file."""
    one, following = _with_options_apart(found[index]), found[index + 1 : index + 8]
    if one.feeds is not None:
        reader = found[one.feeds]
        return reader.program in _INTERPRETERS and any(map(_is_substitution, reader.operands[:1]))
    for reader in takewhile(lambda later: later.joint == "|", following):
        takes_script = reader.operands[:1] in ([], ["-"]) or (reader.program in SHELLS and reader.has("-s"))
        if reader.program in _INTERPRETERS and takes_script:
            return True
    saved = {posixpath.basename(path) for path in (*one.values_of("-o", "--output", "-O"), *one.written, address)}
    scripts = (
        later.operands[0] if later.program in _INTERPRETERS and later.operands else later.path for later in following
    )
    return any(posixpath.basename(script) in saved for script in scripts if "." in script or "/" in script)


def _is_substitution(word: str) -> bool:
    return word.startswith(("$(", "<(", "`"))


def _destinations(one: Invocation) -> list[str]:
    """Where a program that is no downloader sends data."""
    operands = one.operands
    match one.program:
        case "scp" | "rsync":
            return [place_of(target, _REMOTE_PATH) for target in operands[-1:]]
        case "git" if "push" in operands[:2]:
            return [place_of(word, _REMOTE_PATH) for word in operands if "://" in word or "@" in word]
        case "aws" | "gsutil" if {"cp", "sync", "mv"} & set(operands[:2]):
            return [place_of(target) for target in operands[-1:]]
        case "mail" | "mailx" | "sendmail" | "mutt":
            return [word.lower() for word in operands if re.fullmatch(_MAIL_ADDRESS, word)]
    return [place_of(host, _HOST) for host in _hosts_streamed_to(one)]


def _hosts_streamed_to(one: Invocation) -> list[str]:
    """Through netcat, ssh, or the shell's own /dev/tcp."""
    has_input = one.joint == "|" or one.stdin is not None or any(redirect.operator == "<" for redirect in one.redirects)
    if has_input and one.program in ("nc", "ncat", "netcat"):
        return one.operands_without(("-w", "-q", "-p"))[:1]
    if has_input and "ssh" in one.wrappers:
        return [one.machine.rpartition("@")[2]]
    targets = (redirect.target for redirect in one.redirects)
    return [target.removeprefix("/dev/tcp/") for target in targets if target.startswith("/dev/tcp/")]
