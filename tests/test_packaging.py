import tomllib

import pytest
from packaging.requirements import Requirement

from support.world import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
SETUPTOOLS = PYPROJECT["tool"]["setuptools"]
FOLDERS = [
    ROOT / name for name in ("client", "fairness", "gql", "model", "policy", "resolvers", "server", "sources", "stores")
]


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


def _locked(platform):
    pins = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines() if line[0] != "#"]
    return {pin.name: str(pin.specifier)[2:] for pin in pins if not pin.marker or pin.marker.evaluate(platform)}


@pytest.mark.parametrize(
    ("system", "machine"), [("linux", "aarch64"), ("darwin", "arm64"), ("darwin", "x86_64"), ("win32", "AMD64")]
)
def test_every_dependency_is_locked_within_its_range(system, machine):
    locked = _locked(platform := {"sys_platform": system, "platform_machine": machine})
    for wanted in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]):
        if not wanted.marker or wanted.marker.evaluate(platform):
            assert wanted.name in locked and locked[wanted.name] in wanted.specifier, f"run `make lock` for {wanted}"


def test_what_users_install_has_a_range():
    """An exact version would keep Remember out of most environments."""
    extras = [each for name, listed in PROJECT["optional-dependencies"].items() if name != "dev" for each in listed]
    assert [each for each in PROJECT["dependencies"] + extras if "==" in str(Requirement(each).specifier)] == []
