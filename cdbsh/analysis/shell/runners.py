"""Which commands run tests, a build or a linter, and over what."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from cdbsh.analysis.shell.values import Invocation, names

CheckKind = Literal["test", "build", "lint"]

# A runner is a program, or a program with its first operands.
_RUNNERS: dict[CheckKind, str] = {
    "test": "pytest, py.test, unittest, nose2, doctest, tox, nox, hatch test, jest, vitest, mocha, ava, tap, karma,"
    " playwright test, cypress run, bun test, deno test, ng test, go test, gotestsum, ginkgo, cargo test,"
    " cargo nextest, cargo llvm-cov, rspec, rails test, dotnet test, phpunit, pest, paratest, mix test, ctest,"
    " meson test, swift test, dart test, flutter test, bazel test, zig test, bats, react-scripts test",
    "build": "go build, cargo build, cargo check, dotnet build, msbuild, mix compile, swift build, xcodebuild,"
    " bazel build, zig build, javac, ninja, meson compile, vite build, next build, ng build, webpack, uv build,"
    " docker build",
    "lint": "ruff check, mypy, pyright, basedpyright, ty check, flake8, pylint, pre-commit run, tsc, tsgo, vue-tsc,"
    " eslint, oxlint, biome check, biome lint, biome ci, deno lint, deno check, go vet, golangci-lint run,"
    " staticcheck, cargo clippy, rubocop, standardrb, phpstan, psalm, phpcs, mix credo, shellcheck, swiftlint",
}
_KIND_OF_RUNNER = {runner: kind for kind, runners in _RUNNERS.items() for runner in runners.split(", ")}
_FORMATTERS = names("black prettier isort rustfmt ruff cargo dotnet mix")  # they lint when given `--check`

# These run what a project's own file says, so a task's name is all that there is to go by.
_TASK_RUNNERS = names(
    "make gmake just task mise npm pnpm yarn bun deno turbo nx lerna composer rake poe invoke mvn mvnw gradle gradlew"
    " sbt lein"
)
_TASK_WORDS: dict[CheckKind, frozenset[str]] = {
    "test": names("test tests spec specs e2e unittest pytest jest vitest"),
    "lint": names("lint check checks typecheck types tsc vet clippy mypy verify validate ci"),
    "build": names("build compile assemble package"),
}
_NOT_TASKS = names("add audit ci create exec i info init install link list ls remove uninstall update use view why x")
_OTHER_WORK = names("watch dev serve start clean setup install gen generate deploy publish release")
_INTERPRETERS = r"(?:python|pypy)[\d.]*|py|node|tsx|bash|sh|zsh|ruby|php"
_ONLY_ASKS = ("--help", "--version", "--collect-only", "--co", "--markers", "--fixtures", "--listTests", "--list")

_FILTERS = ("-k", "-run", "-t", "--testNamePattern", "--test-name-pattern", "--grep", "-g", "--filter", "--tests")
_SUITES = ("-m", "-tags", "--tags", "--project")
_EXCLUSIONS = ("--deselect", "--ignore", "-skip", "--skip", "--exclude")
_WORKSPACES = ("--filter", "-F", "-w", "--workspace")
_HAVE_WORKSPACES = names("npm pnpm turbo")
_PLACE_OF_TESTS = r"(?i)(?!.*(?:\.(?:xml|json|toml|ini|cfg|ya?ml|html|out)$|\.config\.)).*(?:/|test|spec|\.(?:py|ts)$)"
_VALUED = (*_FILTERS, *_SUITES, *_EXCLUSIONS, *names("-C -F -c -j -n -o -w --config --cwd --dir --prefix --workspace"))
_VALUED += tuple(names("--tb --reporter --timeout -timeout -count --maxfail --pool --features --cov"))


class Check(NamedTuple):
    kind: CheckKind
    runner: str
    is_task: bool  # it goes through `make` or the like, which may do more than its name says
    suite: frozenset[str] = frozenset()  # words that choose among the project's suites, such as "integration"
    targets: tuple[str, ...] = ()  # files or packages, as written; none means all
    name_filter: str = ""  # that tests' names must match
    left_out: tuple[str, ...] = ()  # tests or files that it was told to pass over
    folder: str = "."
    package: str = ""  # of a workspace, if it was told to keep to one


def check_of(invocation: Invocation) -> Check | None:
    if invocation.has(*_ONLY_ASKS) or invocation.feeds is not None:
        return None
    return _direct(invocation) or _task(invocation) or _script(invocation)


def _direct(invocation: Invocation) -> Check | None:
    program, operands = invocation.program, _operands(invocation)
    if program == "node" and operands and (own := re.search(r"node_modules/(?:\.bin/)?([\w-]+)", operands[0])):
        program, operands = own[1], operands[1:]
    if program in _FORMATTERS and invocation.has("--check", "--check-formatted", "--verify-no-changes"):
        return _check("lint", f"{program} --check", invocation, [])
    if program in ("node", "tsx") and invocation.has("--test"):
        return _check("test", "node --test", invocation, operands)
    if program == "cmake" and invocation.has("--build"):
        return _check("build", "cmake", invocation, [])._replace(is_task=True)
    if operands[:2] in (["manage.py", "test"], ["artisan", "test"]):
        return _check("test", operands[0], invocation, operands[2:])
    for runner, rest in ((" ".join([program, *operands[:1]]), operands[1:]), (program, operands)):
        if runner in _KIND_OF_RUNNER:
            return _check(_KIND_OF_RUNNER[runner], runner, invocation, [word for word in rest if word != "run"])
    return None


def _operands(invocation: Invocation) -> list[str]:
    """Without a toolchain, as in `cargo +nightly test`."""
    return [word for word in invocation.operands_without(_VALUED) if not word.startswith("+")]


def _task(invocation: Invocation) -> Check | None:
    if invocation.program not in _TASK_RUNNERS:
        return None
    operands = [word for word in invocation.operands_without(_VALUED) if "=" not in word]
    if invocation.program == "npm" and operands[:1] == ["t"]:
        operands[0] = "test"
    is_jvm = invocation.program.startswith(("mvn", "gradle"))
    if operands and operands[0] in _NOT_TASKS and not is_jvm and invocation.program != "make":
        return None
    if operands and re.search(r"\.[cm]?[jt]sx?$", operands[0]):
        return None  # bun and deno also run a program, and the words that follow are its own
    if is_jvm and any(word.startswith(("-DskipTests", "-Dmaven.test.skip", "-x")) for word in invocation.arguments):
        return _check("build", invocation.program, invocation, [])
    for index, task in enumerate(operands[:3]):
        words = words_in(task)
        kind = "test" if is_jvm and task in ("verify", "check") else _kind_of_name(words)
        if kind and not re.search(r"[/.]", task):
            check = _check(kind, invocation.program, invocation, operands[index + 1 :] if kind == "test" else [])
            return check._replace(is_task=True, suite=check.suite | (words - {"test", "tests", "lint", "build"}))
    is_default_build = operands in ([], ["all"]) and invocation.program == "make"
    if is_default_build or (is_jvm and "install" in operands):
        return _check("build", invocation.program, invocation, [])._replace(is_task=True)
    return None


def _script(invocation: Invocation) -> Check | None:
    """A test file that is run by itself, or a script such as `./run_tests.sh`."""
    is_interpreted = re.fullmatch(_INTERPRETERS, invocation.program) is not None
    script = next(iter(invocation.operands), "") if is_interpreted else invocation.path
    name = script.rpartition("/")[2]
    if re.fullmatch(r"run[_-]?tests?(?:\.\w+)?|tests?\.sh", name) or (name == "test" and _is_own(script)):
        return _check("test", name, invocation, [])._replace(is_task=True)
    if re.fullmatch(r"(?:ci|check)(?:\.sh)?", name) and _is_own(script):
        return _check("lint", name, invocation, [])._replace(is_task=True, suite=names("check"))
    if re.fullmatch(r"tests?\.\w+|test_\w+\.(?:py|rb)|[\w-]+[._](?:test|spec)\.\w+", name):
        return _check("test", name, invocation, [script])
    return None


def _is_own(script: str) -> bool:
    """The project's, and not the shell's `test`."""
    return "/" in script and not script.startswith(("/bin/", "/usr/"))


def _kind_of_name(words: frozenset[str]) -> CheckKind | None:
    if words & _OTHER_WORK:
        return None
    if words & _TASK_WORDS["test"] and words & _TASK_WORDS["build"]:
        return "build"
    return next((kind for kind, known in _TASK_WORDS.items() if words & known), None)


def _check(kind: CheckKind, runner: str, invocation: Invocation, operands: list[str]) -> Check:
    operands = _without_values(invocation, operands)
    chosen = _given(invocation, _WORKSPACES) if runner in _HAVE_WORKSPACES else []
    filters = _given(invocation, (*_FILTERS, "-Dtest")) if kind == "test" else []
    filters = [one for one in filters if one not in chosen]
    if runner.startswith("cargo"):
        packages = _given(invocation, ("-p", "--package", "--test"))
        filters, operands = [word for word in operands if word not in packages and word[:1] != "-"], packages
    filters += [word.rpartition("::")[2] for word in operands if "::" in word]
    left_out = _given(invocation, _EXCLUSIONS) + re.findall(r"\bnot (\w+)", " ".join(filters))
    filters = [one for one in filters if not one.startswith("not ")]
    paths = (word.partition("::")[0].removeprefix("./").removesuffix("...").rstrip("/") for word in operands)
    return Check(
        kind=kind,
        runner=runner,
        is_task=False,
        folder=invocation.folder,
        package=chosen[0].rpartition("/")[2] if len(chosen) == 1 else "",
        suite=words_in(" ".join(_given(invocation, _SUITES))),
        targets=tuple(path for path in paths if path not in ("", ".") and not path.startswith("-")),
        name_filter="|".join(filters),
        left_out=tuple(filter(None, left_out)),
    )


def _without_values(invocation: Invocation, operands: list[str]) -> list[str]:
    """Runners have too many options to list. What follows one is its value, unless it looks like a place of tests."""
    after_option = {word for option, word in pairwise(invocation.arguments) if re.fullmatch(r"--?\w[\w-]*", option)}
    return [word for word in operands if word not in after_option or re.match(_PLACE_OF_TESTS, word)]


def _given(invocation: Invocation, options: tuple[str, ...]) -> list[str]:
    """Unlike `values_of`, it does not take Go's `-tags` for `-t ags`."""
    words = [part for word in invocation.arguments for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    return [value for option, value in pairwise(words) if option in options]


def words_in(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+", name))
