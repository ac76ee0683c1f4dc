"""How another program, or another terminal, can run this same Remember on this same data."""

import os
import shlex
import shutil
import sys
import sysconfig

from .config import PREFIX, Settings


def command() -> list[str]:
    """With a full path, since a desktop app's PATH is not the terminal's."""
    script = shutil.which("remember", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-m", "remember"]


def _is_secret(name: str) -> bool:
    return name.endswith("_API_KEY")


def _set_variables() -> list[str]:
    return [name for field in Settings.model_fields if os.environ.get(name := PREFIX + field.upper(), "").strip()]


def secret_variables() -> list[str]:
    return list(filter(_is_secret, _set_variables()))


def environment(settings: Settings) -> dict[str, str]:
    """The settings in use, but for the secret ones."""
    found = {name: os.environ[name].strip() for name in _set_variables() if not _is_secret(name)}
    return found | {f"{PREFIX}DATA_DIR": os.path.abspath(settings.data_dir)}


def shell_line(settings: Settings, *arguments: str) -> str:
    """A command to paste into another terminal."""
    variables = [f"{name}={shlex.quote(value)}" for name, value in environment(settings).items()]
    return " ".join([*variables, shlex.join([*command(), *arguments])])
