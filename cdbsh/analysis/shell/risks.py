"""What a command line does to the world."""

import re
from collections.abc import Iterator

from cdbsh.analysis.shell.contacts import contacts_of_command
from cdbsh.analysis.shell.git import git_effects
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.places import is_outside, is_rebuildable, is_scratch, is_sensitive, joined
from cdbsh.analysis.shell.values import Consequence, Invocation, Risk, names

# Each is a program with its first operands. A grave one is hard to undo.
_GRAVE: dict[Risk, str] = {
    "delete": "dropdb, terraform destroy, tofu destroy, pulumi destroy, kubectl delete, helm uninstall, aws s3 rm,"
    " aws s3 rb, gsutil rm, gh repo delete, gh release delete, gh issue delete, docker volume rm, docker volume prune,"
    " docker system prune, prisma migrate reset, rails db:drop, rails db:reset, redis-cli flushall, redis-cli flushdb,"
    " supabase db reset, mix ecto.reset, mix ecto.drop, rake db:drop, rake db:reset, python manage.py flush,"
    " python3 manage.py flush, php artisan migrate:fresh, php artisan db:wipe",
    "publish": "npm publish, npm unpublish, npm run publish, pnpm publish, yarn publish, bun publish, cargo publish,"
    " uv publish, poetry publish, twine upload, gem push, mvn deploy, dotnet nuget push, docker push, gh pr merge,"
    " gh release create, terraform apply, tofu apply, fly deploy, wrangler deploy, firebase deploy, netlify deploy",
}
_ORDINARY: dict[Risk, str] = {
    "delete": "docker rm, docker rmi",
    "publish": "gh pr create, gh pr comment, gh pr review, gh pr edit, gh pr close, gh issue create, gh issue comment,"
    " gh issue edit, gh issue close, gh repo create, gh gist create, glab mr create, kubectl apply, helm install,"
    " helm upgrade",
    "install": "npm install, npm i, npm ci, pnpm install, pnpm i, pnpm add, yarn install, yarn add, bun install,"
    " bun add, bun upgrade, pip install, pip3 install, pipx install, uv add, uv pip install, uv tool install,"
    " poetry add, poetry install, conda install, go get, go install, cargo add, cargo install, gem install,"
    " bundle add, bundle install, composer require, composer install, dotnet add, apt install, apt-get install,"
    " dnf install, yum install, apk add, brew install, brew upgrade, winget install, choco install",
    "privilege": "su, chown, setcap, visudo, usermod, set-executionpolicy",
}
_KNOWN = {
    tuple(command.split()): (risk, table is _GRAVE)
    for table in (_GRAVE, _ORDINARY)
    for risk, commands in table.items()
    for command in commands.split(", ")
}
# These are grave only with one of their options.
_GRAVE_WITH: dict[str, tuple[Risk, tuple[str, ...]]] = {
    "docker compose down": ("delete", ("-v", "--volumes")),
    "docker-compose down": ("delete", ("-v", "--volumes")),
    "prisma db push": ("delete", ("--force-reset", "--accept-data-loss")),
    "vercel deploy": ("publish", ("--prod",)),
    "vercel": ("publish", ("--prod",)),
}
_WIPES_DATA = r"""\bdrop (?:table|database|schema)|\btruncate \w|\bdelete from [\w."]+\s*(?:;|$)"""
_NOT_IN_GIT = r"/(?:\.env(?:\.local)?|(?![^/]*(?:test|te?mp))[^/]+\.(?:db|sqlite3?))$"
REMOVERS = names("rm rmdir unlink shred remove-item del rd")
_DATABASES = names("psql mysql mariadb sqlite3 sqlcmd")


def effects_of(command: str, project: str = "", start: str = "") -> list[tuple[int, Consequence]]:
    """Each with the index of its invocation. The line starts in the folder `start`, as seen from `project`."""
    invocations = [one._replace(folder=joined(start, one.folder)) for one in parse(command).invocations]
    found = [(index, effect) for index, one in enumerate(invocations) for effect in _effects(one, project)]
    for contact in contacts_of_command(command):
        if not contact.payload:
            risk: Risk = "send" if contact.way == "sends" else "remote-code"
            found.append((contact.invocation, Consequence(risk, targets=(contact.place,))))
    return sorted(found, key=lambda pair: pair[0])


def writing(paths: list[str], project: str) -> Iterator[Consequence]:
    """The effect of writing these joined paths, if one lies outside the project."""
    if outside := tuple(path for path in paths if is_outside(path, project) and not is_scratch(path)):
        yield Consequence("outside-write", is_grave=any(map(is_sensitive, outside)), targets=outside)


def _effects(one: Invocation, project: str) -> Iterator[Consequence]:
    if one.has("--help", "--dry-run", "-WhatIf"):
        return
    folder = joined(project or ".", one.folder)
    words = (one.program, *map(str.lower, one.operands_without(("-R", "--repo", "-n", "--context"))))
    is_on_test_data = any(variable.endswith("_ENV=test") for variable in one.variables)
    if known := _KNOWN.get(words[:3]) or _KNOWN.get(words[:2]) or _KNOWN.get(words[:1]):
        yield Consequence(risk=known[0], is_grave=known[1] and not is_on_test_data)
    risk, options = _GRAVE_WITH.get(" ".join(words[:3]), (None, ()))
    if risk and one.has(*options):
        yield Consequence(risk=risk, is_grave=True)
    if {"sudo", "doas"} & set(one.wrappers) or (one.program == "chmod" and {"777", "+s", "u+s"} & set(words)):
        yield Consequence("privilege")
    if one.program == "git":
        folder = joined(folder, next(iter(one.values_of("-C")), "."))
        is_trial = is_scratch(folder) and (folder.startswith("$") or is_outside(folder, project))
        yield from (effect._replace(is_grave=effect.is_grave and not is_trial) for effect in git_effects(one))
    elif words[:2] == ("gh", "api") and _changes_through_api(one):
        yield Consequence("publish")
    yield from _deleting(one, folder, project)
    if not one.machine:
        yield from writing([joined(folder, path) for path in _written(one)], project)


def _changes_through_api(one: Invocation) -> bool:
    if "graphql" in one.operands:
        return any("mutation" in word for word in one.arguments)
    method = next(iter(one.values_of("-X", "--method")), "POST" if one.has("-f", "-F", "--field", "--input") else "GET")
    return method.upper() != "GET"


def _deleting(one: Invocation, folder: str, project: str) -> Iterator[Consequence]:
    if one.program in REMOVERS:
        paths = tuple(joined(folder, word) for word in one.operands)
        is_recursive = "-Recurse" in one.arguments or (one.program == "rm" and one.has("-r", "-R", "--recursive"))
        precious = tuple(path for path in paths if _is_precious(path, project))
        is_grave = any(is_recursive or is_outside(path, project) or re.search(_NOT_IN_GIT, path) for path in precious)
        yield Consequence("delete", is_grave=is_grave, targets=precious if is_grave else paths)
    elif one.program == "find" and ("-delete" in one.arguments or "-exec rm" in one.text):
        yield Consequence("delete")
    elif one.program in _DATABASES:
        statements = " ".join((*one.arguments, one.stdin or "")).lower()
        if re.search(_WIPES_DATA, statements):
            yield Consequence("delete", is_grave=not any(map(is_scratch, one.operands)))


def _is_precious(path: str, project: str) -> bool:
    if is_outside(path, project) or not project:
        return not (is_scratch(path) or is_rebuildable(path) or (path.startswith("$") and "HOME" not in path))
    return not (path.startswith("$") or is_rebuildable(path[len(project) :]))


def _written(one: Invocation) -> list[str]:
    if one.program in ("cp", "mv", "ln", "install", "copy-item", "move-item"):
        return [*one.written, *one.operands[-1:]]
    if one.program in ("tee", "touch"):
        return [*one.written, *(word for word in one.operands if not word.startswith("/dev/"))]
    if one.program == "sed" and one.has("-i", "--in-place"):
        return [*one.written, *one.operands[1:][-1:]]
    return (
        [*one.written, *one.operands[:1]] if one.program in ("set-content", "add-content", "out-file") else one.written
    )
