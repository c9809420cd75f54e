"""Run the tests of real agents: `python -m tests.agents [--update] [ARGUMENTS FOR PYTEST]`."""

import sys

import pytest

from tests.agents import isolation, packages


def main(arguments):
    if isolation.is_isolated():
        isolation.furnish()
        return pytest.main(["-o", "testpaths=tests/agents", *arguments])
    if "--update" in arguments or not all(map(packages.version, packages.NAMES)):
        packages.install()
    print(", ".join(f"{name} {packages.version(name)}" for name in packages.NAMES), flush=True)
    return isolation.run_isolated("-m", "tests.agents", *(word for word in arguments if word != "--update"))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
