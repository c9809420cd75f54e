"""Programs that only start another: `sudo`, `uv run`, `xargs`, `bash -c`, `ssh`."""

import re
from typing import NamedTuple

from cdbsh.analysis.shell.values import Invocation, names, program_name

SHELLS = names("bash sh zsh dash ksh fish")
POWERSHELLS = names("powershell pwsh")


class Wrapper(NamedTuple):
    valued: str = ""  # its options that take a value
    operands: int = 0  # how many of its own come before the command
    is_remote: bool = False  # its first operand names a host or a container


_UV = Wrapper("--with --python -p --project --directory --extra --group --package --from --env-file --index")
_IN_CONTAINER = Wrapper("-e --env -u --user -w --workdir -n --namespace -c --container", 1, is_remote=True)
_NEW_CONTAINER = _IN_CONTAINER._replace(
    valued=f"{_IN_CONTAINER.valued} -v --volume --mount -p --publish --name --network --platform --env-file"
    " --entrypoint -m --memory --cpus --gpus --add-host -l --label"
)
_WRAPPERS = {
    **dict.fromkeys(
        ("nohup", "exec", "builtin", "command", "time", "setsid", "caffeinate", "stdbuf", "rtk"), Wrapper()
    ),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pipx run"), Wrapper()),
    **dict.fromkeys(("bundle exec", "composer exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), Wrapper()),
    **dict.fromkeys(("npx", "bunx", "bun x", "npm exec"), Wrapper("-p --package -w --workspace")),
    **dict.fromkeys(("uv run", "uvx"), _UV),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper("-s --signal -k --kill-after", 1)),
    **dict.fromkeys(("conda run", "micromamba run", "pixi run"), Wrapper("-n --name -p --prefix -e")),
    **dict.fromkeys(("docker exec", "podman exec", "kubectl exec"), _IN_CONTAINER),
    **dict.fromkeys(("docker compose exec", "docker-compose exec"), _IN_CONTAINER),
    **dict.fromkeys(("docker run", "podman run", "docker compose run", "docker-compose run"), _NEW_CONTAINER),
    **dict.fromkeys(("sudo", "doas"), Wrapper("-u --user -g --group -p")),
    "cross-env": Wrapper(),
    "dotenv": Wrapper("-e -f -c -v"),
    "env": Wrapper("-u --unset -C --chdir"),
    "mise exec": Wrapper(),
    "coverage run": Wrapper("--source --rcfile --include --omit"),
    "nice": Wrapper("-n"),
    "xvfb-run": Wrapper("-s -n"),
    "xargs": Wrapper("-I -n -P -L -d -s -a -E -J"),
    "ssh": Wrapper("-i -o -p -l -F -J -L -R -D -b -c -E -S", 1, is_remote=True),
}
_PYTHON = r"(?:python|pypy)[\d.]*|py"


def unwrapped(outer: Invocation) -> Invocation | None:
    """The command that a wrapper starts. None if this is no wrapper, or starts nothing."""
    words = list(outer.arguments)
    if re.fullmatch(_PYTHON, outer.program) and "-m" in words[:3]:
        start = words.index("-m")
        is_own_option = all(word.startswith("-") for word in words[:start])
        return _starting(outer, "python -m", words[start + 1 :]) if is_own_option else None
    if (outer.program, *words[:1]) in (("nix", "develop"), ("nix", "shell")):
        start = next((index for index, word in enumerate(words) if word in ("-c", "--command")), len(words))
        return _starting(outer, "nix", words[start + 1 :])
    openings = (" ".join([outer.program, *words[:count]]) for count in (2, 1, 0))
    name = next((opening for opening in openings if opening in _WRAPPERS), "")
    if not name or (name == "command" and words[:1] in (["-v"], ["-V"])):
        return None
    wrapper = _WRAPPERS[name]
    own, command = _split(wrapper, words[name.count(" ") :])
    if wrapper.is_remote and own:
        outer = outer._replace(machine=own[0])
    if name == "ssh" and command:
        command = ["sh", "-c", " ".join(command)]
    return _starting(outer, name, command)


def _split(wrapper: Wrapper, words: list[str]) -> tuple[list[str], list[str]]:
    """A wrapper's own operands, and the command after them."""
    own: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word in wrapper.valued.split():
            next(remaining, None)
        elif not word.startswith("-"):
            if len(own) == wrapper.operands:
                return own, [word, *remaining]
            own.append(word)
    return own, []


def _starting(outer: Invocation, wrapper: str, words: list[str]) -> Invocation | None:
    start = next((index for index, word in enumerate(words) if not re.match(r"\w+=", word)), None)
    if start is None:
        return None
    return outer._replace(
        program=program_name(words[start]),
        arguments=tuple(words[start + 1 :]),
        path=words[start],
        wrappers=(*outer.wrappers, wrapper),
        variables=(*outer.variables, *words[:start]),
    )


def script_of(invocation: Invocation) -> str | None:
    """The commands that a shell is given to run, as an argument or a here-document."""
    words = invocation.arguments
    if invocation.program == "eval":
        return " ".join(words)
    for index, word in enumerate(words[:-1]):
        if invocation.program in SHELLS and re.fullmatch(r"-[a-z]*c[a-z]*", word):
            return words[index + 1]
        if invocation.program in (*POWERSHELLS, "cmd") and word.lower() in ("-command", "-c", "/c"):
            return " ".join(words[index + 1 :])
    return invocation.stdin if invocation.program in SHELLS and not invocation.operands else None
