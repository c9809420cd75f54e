"""Whether one run takes in what failed in another."""

import re

from cdbsh.analysis.shell.runners import Check, words_in
from cdbsh.analysis.shell.values import names

_WHOLE_SUITES = names("all ci full")
_TYPE_CHECKERS = names("mypy pyright basedpyright tsc tsgo vue-tsc typecheck types")
_SPECIAL_SUITES = names("integration e2e browser acceptance smoke slow")  # which a plain `test` task leaves out
_LANGUAGES = {
    "python": names("pytest py.test unittest nose2 tox nox hatch manage.py poe mypy pyright basedpyright ruff ty"),
    "javascript": names("npm pnpm yarn bun deno node jest vitest mocha playwright tsc tsgo vue-tsc eslint vite next"),
    "go": names("go gotestsum ginkgo golangci-lint staticcheck"),
    "rust": names("cargo"),
    "dotnet": names("dotnet msbuild"),
    "jvm": names("mvn mvnw gradle gradlew sbt javac"),
    "php": names("phpunit pest paratest artisan composer phpstan"),
    "ruby": names("rspec rails rubocop"),
}
_COMPILED = ("go", "rust", "dotnet")  # every check compiles the code first
_ONE_SUITE = ("python", "go", "rust", "php")  # its runners all find the same tests


def covers(later: Check, earlier: Check, name: str) -> bool:
    """Whether a check, however it is worded, takes in what failed in an earlier one: this test, or one unnamed."""
    language, earlier_language = _language(later), _language(earlier)
    if language and earlier_language and language != earlier_language:
        return False
    if later.package and earlier.package and later.package != earlier.package:
        return False
    if earlier.kind == "build" and language == earlier_language and language in _COMPILED:
        return _covers_targets(later, earlier, name)
    if later.kind != earlier.kind:
        return _includes_other_kind(later, earlier)
    if any(part in name for part in later.left_out):
        return False
    if "." not in (later.folder, earlier.folder) and not _overlap(later.folder.strip("/"), earlier.folder.strip("/")):
        return _shares_target(later, earlier)
    if not _may_be_same_tool(later, earlier):
        return False
    if later.name_filter and later.name_filter != earlier.name_filter:
        return any(
            part and part in (name or earlier.name_filter) for part in re.split(r"[|^$()/*. ]", later.name_filter)
        )
    return _covers_suite(later, earlier) and _covers_targets(later, earlier, name)


def _language(check: Check) -> str:
    """Empty for `make` and the like, which may run anything."""
    program = check.runner.partition(" ")[0]
    return next((language for language, programs in _LANGUAGES.items() if program in programs), "")


def _includes_other_kind(later: Check, earlier: Check) -> bool:
    """Tests need a build, and a build task mostly checks the types on its way. Maven's and Gradle's run the tests."""
    if later.kind == "build" and earlier.kind == "test":
        return later.is_task and _language(later) == "jvm" and later.suite <= {"package"}
    if later.kind == "build":
        return later.is_task and checks_types(earlier)
    return later.kind == "test" and earlier.kind == "build" and not later.targets


def _may_be_same_tool(later: Check, earlier: Check) -> bool:
    if later.runner in (earlier.runner, "pre-commit run") or later.is_task or earlier.is_task:
        return True
    is_one_suite = _language(later) == _language(earlier) and _language(later) in _ONE_SUITE
    return later.kind == "test" and (is_one_suite or _shares_target(later, earlier))


def _covers_suite(later: Check, earlier: Check) -> bool:
    if later.kind == "lint":
        return checks_types(later) == checks_types(earlier) or any(map(_checks_all, (later, earlier)))
    if later.kind == "build" or later.suite & _WHOLE_SUITES:
        return True
    special = earlier.suite & _SPECIAL_SUITES
    named_later = later.suite | words_in(" ".join(later.targets))
    named_earlier = earlier.suite | words_in(" ".join(earlier.targets))
    return special <= named_later and later.suite & _SPECIAL_SUITES <= named_earlier


def checks_types(check: Check) -> bool:
    return check.runner in _TYPE_CHECKERS or not check.suite.isdisjoint(_TYPE_CHECKERS)


def _checks_all(check: Check) -> bool:
    is_named_so = not check.suite.isdisjoint(("check", "checks", "ci", "verify", "validate"))
    return check.runner == "pre-commit run" or (is_named_so and not checks_types(check))


def _covers_targets(later: Check, earlier: Check, name: str) -> bool:
    if not later.targets:
        return True
    if file := re.match(r"\S+\.(?:py|[cm]?[jt]sx?)(?=::| > |$)", name):
        return any(_selects(later, target, file[0]) for target in later.targets)
    # With nothing to say where the test lives, the run that follows a failure is taken to be aimed at it.
    return _shares_target(later, earlier) or not earlier.targets


def _shares_target(later: Check, earlier: Check) -> bool:
    return any(_selects(later, one, other) for one in later.targets for other in earlier.targets)


def _selects(check: Check, target: str, other: str) -> bool:
    """JavaScript's runners take any part of a file's name."""
    is_part = _language(check) == "javascript" and (target in other or other in target)
    return is_part or _overlap(target, other)


def _overlap(one: str, other: str) -> bool:
    """Whether one path lies in the other, though they may be written from different folders."""
    return f"/{one}/" in f"/{other}/" or f"/{other}/" in f"/{one}/"
