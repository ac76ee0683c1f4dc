import re
import tomllib

from support.world import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SETUPTOOLS = PYPROJECT["tool"]["setuptools"]
FOLDERS = [ROOT / name for name in ("gql", "model", "policy", "resolvers", "server", "sources", "stores")]


def test_every_package_is_listed():
    found = {".".join(path.parent.relative_to(ROOT).parts) for folder in FOLDERS for path in folder.rglob("*.py")}
    assert sorted(SETUPTOOLS["packages"]) == ["remember", *sorted(f"remember.{name}" for name in found)]


def test_every_other_file_is_package_data():
    shipped = {
        path
        for package, patterns in SETUPTOOLS["package-data"].items()
        for pattern in patterns
        for path in ROOT.joinpath(*package.split(".")[1:]).glob(pattern)
    }
    others = {path for folder in FOLDERS for path in folder.rglob("*.*") if path.suffix not in (".py", ".pyc")}
    assert others - shipped == set()


def test_every_dependency_is_locked_at_its_version():
    wanted = PYPROJECT["project"]["dependencies"] + PYPROJECT["project"]["optional-dependencies"]["dev"]
    pins = {re.sub(r"\[.*\]|;.*", "", each) for each in wanted}
    assert pins - set((ROOT / "constraints.txt").read_text().split()) == set(), "run `make lock`"


def test_the_tests_have_every_framework():
    extras = PYPROJECT["project"]["optional-dependencies"]
    assert {*extras["langgraph"], *extras["openai-agents"], *extras["pydantic-ai"]} <= set(extras["dev"])
