"""Node programs, whose packages are installed on first use."""

import asyncio
import os
import shutil
import subprocess

import pytest
from filelock import FileLock

QUIET = {"DO_NOT_TRACK": "1", "npm_config_update_notifier": "false"}
INSTALL = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]


def installed(folder, least_node=20):
    """The folder's `node_modules`, level with its lock file."""
    if not (shutil.which("node") and shutil.which("npm")):
        pytest.skip(f"{folder.name} needs Node and npm")
    version = subprocess.check_output(["node", "--version"], text=True).strip()
    if int(version[1:].partition(".")[0]) < least_node:
        pytest.skip(f"{folder.name} needs Node {least_node}, and this is {version}")
    wanted = "".join((folder / name).read_text() for name in ("package.json", "package-lock.json"))
    stamp = folder / "node_modules/.installed"
    with FileLock(folder / ".install.lock"):  # Tests may run in several processes.
        if not stamp.exists() or stamp.read_text() != wanted:
            subprocess.run(INSTALL, cwd=folder, env=os.environ | QUIET, check=True)
            stamp.write_text(wanted)
    return stamp.parent


async def output_of(*command, cwd=None, **env):
    """What a program prints. It runs beside this process's event loop, which may be serving it, and with no proxy."""
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    options = {"cwd": cwd, "env": inherited | QUIET | env, "capture_output": True, "text": True, "timeout": 150}
    done = await asyncio.to_thread(subprocess.run, list(map(str, command)), **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
