"""A client that was written against the last release must still work."""

import shutil
import subprocess
import warnings

import pytest
from graphql import build_schema, find_breaking_changes

from support.world import ROOT

FILE = "schema.graphql"

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="the earlier schema is read with git")


def git(folder, *arguments, check=True):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=check).stdout.decode()


def check_schema(folder):
    tags = git(folder, "-c", "versionsort.suffix=-", "tag", "--list", "v*", "--sort=-version:refname").split()
    earlier = git(folder, "show", f"{tags[0] if tags else 'HEAD^'}:{FILE}", check=bool(tags))
    if not earlier:
        pytest.skip("there is neither a release nor a parent commit to compare the schema with")
    changes = find_breaking_changes(build_schema(earlier), build_schema((folder / FILE).read_text("utf-8")))
    report = "\n".join(change.description for change in changes)
    if tags:
        assert not report, f"This breaks clients of {tags[0]}:\n{report}"
    elif report:
        warnings.warn(f"This would break clients of the parent commit:\n{report}", stacklevel=1)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the earlier schema is read from the git history")
def test_the_schema_breaks_no_client_of_the_last_release():
    check_schema(ROOT)


def test_a_breaking_change_warns_before_a_release_and_fails_after_one(tmp_path):
    def commit(fields, tag=None):
        (tmp_path / FILE).write_text(f"type Query {{ {fields} }}")
        git(tmp_path, "add", FILE)
        git(tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", fields)
        if tag:
            git(tmp_path, "tag", tag)

    git(tmp_path, "init")
    commit("a: Int b: Int")
    commit("a: Int")
    with pytest.warns(UserWarning, match="b was removed"):
        check_schema(tmp_path)
    commit("a: Int c: Int", "v0.9.0")
    commit("a: Int d: Int", "v0.10.0")
    commit("a: Int d: Int e: Int")
    check_schema(tmp_path)
    commit("a: Int e: Int")
    with pytest.raises(AssertionError, match=r"v0\.10\.0:\s+.*d was removed"):
        check_schema(tmp_path)
