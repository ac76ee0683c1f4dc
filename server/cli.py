"""The `remember` command. Every module of `commands/` adds its `command`."""

import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
import threading
from typing import Any

import click

from .. import __version__
from ..model.errors import RememberError
from . import commands


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RememberError as error:
            raise click.ClickException(error.message) from None
        except BrokenPipeError:
            raise  # As in `remember export | head`. Click ends quietly.
        except OSError as error:
            raise click.ClickException(str(error)) from None


class Text(click.types.StringParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        text = super().convert(value, param, ctx)
        if text != text.encode(errors="replace").decode():
            self.fail("it has bytes that are not text. Set your terminal to UTF-8.", param, ctx)
        return text


def _with_checked_texts(command: click.Command) -> click.Command:
    """A file's name may be any bytes, but what is stored or looked up may not."""
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = Text()
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        _with_checked_texts(inner)
    return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
@click.pass_context
def main(context: click.Context) -> None:
    """Long-term memory for AI agents and apps."""
    # Our products of matrices are small, and threads that spin between them take the cores from requests.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. `with_services` ends this.
    gc.set_threshold(1_000_000)
    context.call_on_close(lambda: gc.set_threshold(*commands.USUAL_GC_THRESHOLD))
    # What a terminal's encoding cannot hold is replaced, in what is printed and in the answer to a question.
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # SIGTERM ends a command as Ctrl-C does, so that it removes its drafts and stores what it left for later.
    if threading.current_thread() is threading.main_thread():
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        context.call_on_close(lambda: signal.signal(signal.SIGTERM, before))


for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    main.add_command(_with_checked_texts(importlib.import_module(module.name).command))
