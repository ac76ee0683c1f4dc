"""Keeps the tools' listings on disk. A client asks at every start, and to make them builds every model."""

import hashlib
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import mcp_types
import orjson
import pydantic
from platformdirs import user_cache_path

from .tool_sets import ToolSet

PACKAGE = __name__.partition(".")[0]


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def _code_digest() -> str:
    """Of all that a listing is made from. The code itself counts, since it can change under one version number."""
    modules = [module for name, module in sorted(sys.modules.items()) if name.partition(".")[0] == PACKAGE]
    sources = (Path(module.__file__).read_bytes() for module in modules if module.__file__)
    return _digest(f"{sys.version} {pydantic.VERSION} {list(mcp_types.Tool.model_fields)}".encode(), *sources)


def _read(file: Path, code: str, tools: ToolSet) -> ToolSet:
    check, _, text = file.read_bytes().partition(b"\n")
    if check.decode() != _digest(code.encode(), text):
        raise ValueError("it is damaged, or of other code")
    kept = orjson.loads(text)
    return {name: replace(tool, kept_listing=mcp_types.Tool(**kept[name])) for name, tool in tools.items()}


def _write(file: Path, code: str, tools: ToolSet) -> None:
    text = orjson.dumps(
        {name: tool.listing.model_dump(mode="json", exclude_unset=True) for name, tool in tools.items()}
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=file.parent) as folder:
        (draft := Path(folder, file.name)).write_bytes(_digest(code.encode(), text).encode() + b"\n" + text)
        draft.replace(file)


def with_kept_listings(tools: ToolSet) -> ToolSet:
    """There is one file for each installation and choice of tools. Without it they work the same."""
    choice = [__file__, *(f"{name} {tool.function.__module__} {tool.lists_results}" for name, tool in tools.items())]
    file = user_cache_path("remember") / f"{_digest(*map(str.encode, map(ascii, choice)))}.tools"
    with suppress(OSError):
        code = _code_digest()
        try:
            return _read(file, code, tools)
        except (OSError, ValueError):
            _write(file, code, tools)
    return tools
