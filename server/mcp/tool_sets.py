"""Which tools a client is offered."""

from ...model.errors import BadInput, quoted
from .core_tools import CORE
from .declare import PREFIX, Tool, all_tools

ToolSet = dict[str, Tool]


def tool_set(names: str) -> ToolSet:
    """For `core`, `all` or the names of tools, with commas between. The core tools come first.

    `core` gives their short forms. A tool that is named, or comes with `all`, has every argument.
    """
    chosen: ToolSet = {}
    for name in sorted(filter(None, names.lower().replace(",", " ").split()), key="core".__ne__) or ["all"]:
        full_name = PREFIX + name.removeprefix(PREFIX)
        if name in ("core", "all"):
            chosen |= CORE if name == "core" else all_tools()
        elif full_name in all_tools():
            chosen[full_name] = all_tools()[full_name]
        else:
            short_names = ", ".join(each.removeprefix(PREFIX) for each in all_tools())
            raise BadInput(f"There is no tool {quoted(name)}. Give core, all, or some of these: {short_names}.")
    return {name: chosen[name] for name in CORE if name in chosen} | chosen
