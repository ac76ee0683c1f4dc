"""Fuzzes the parsers of `support/parsers.py`, one after another, guided by coverage. It needs `pip install atheris`.

    cd tests && python -m trials.fuzz [PARSER...] -max_total_time=30

Options are libFuzzer's, and hold for each parser. Each place that fails, and an input that takes over a second, is
printed as FAULT with its input, and the run goes on. The last line for a parser, DONE, has its runs and its edges.
"""

import asyncio
import inspect
import json
import multiprocessing
import re
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import atheris

from remember.server.wiring import open_services
from support.generate import Generator
from support.odd import Odd
from support.parsers import PARSERS, holds
from support.toy_model import ToyModel
from support.world import World, settings_for

# Where a parser of ours is a regular expression or a thin layer, the library beside it shows the way.
GUIDING = re.compile(
    r"remember\.(gql\.(plans|rules|weaviate)|model|sources|resolvers\.(?!call|services|views))"
    r"|cronsim|simpleeval|dateutil\.parser|graphql\.language\.lexer|httpx\._url"
)
LITERAL = re.compile(r'"[^"]*"|\b\d[\d.]*')


def instrument():
    for name, module in list(sys.modules.items()):
        for value in list(vars(module).values()) if GUIDING.match(name) else ():
            for member in list(vars(value).values()) if isinstance(value, type) else [value]:
                function = member.fget if isinstance(member, property) else member
                function = inspect.unwrap(function) if hasattr(type(function), "cache_info") else function
                if inspect.isfunction(function) and function.__module__ == name:
                    atheris.instrument_func(function)


def mutate(data, most, seed):
    """Changed bytes seldom leave JSON or a sentence standing, so most changes are to a whole value or word."""
    odd, text = Odd(seed, ("", 0)), data.decode(errors="replace")
    if odd.random() < 0.4:
        return atheris.Mutate(data, most)
    with suppress(ValueError, RecursionError):
        return json.dumps(odd.spoiled(json.loads(text))).encode()[:most]
    if odd.random() < 0.5 and (literals := list(LITERAL.finditer(text))):
        old = odd.choice(literals)
        new = odd.choice([odd.choice(literals)[0], json.dumps(odd.text() if '"' in old[0] else odd.number())])
        return (text[: old.start()] + new + text[old.end() :]).encode()[:most]
    return odd.mutated(text).encode(errors="replace")[:most]


def fuzz(check, folder, options):
    faults, slowest = set(), 1.0
    with asyncio.Runner() as runner:
        (corpus := Path(folder, "corpus")).mkdir()
        for number, text in enumerate(PARSERS[check]):
            (corpus / str(number)).write_text(text, encoding="utf-8")
        known = sorted(set(re.findall(r"\w{2,40}", " ".join(PARSERS[check]), re.ASCII)))
        (words := Path(folder, "words")).write_text("".join(f'"{word}"\n' for word in known))
        opening = open_services(settings := settings_for(Path(folder, "data")))
        services = runner.run(opening.__aenter__())
        services.embedder = ToyModel()
        user, make = World(services, settings).user("ann"), Generator(0)
        runner.run(user.load(*(make.memory() for _ in range(10))))
        runner.run(user.remember("Tea", type="recipe", tags=["work"], location={"address": {"city": "Oslo"}}))

        def attempt(data):
            nonlocal slowest
            text, start = data.decode(errors="replace"), time.process_time()
            try:
                runner.get_loop().run_until_complete(holds(check, user, text))
            except Exception as error:
                if (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in faults:
                    faults.add(place)
                    print(f"FAULT {text!a}\n{traceback.format_exc(-4)}", flush=True)
            if (seconds := time.process_time() - start) > slowest:
                slowest = seconds
                print(f"FAULT {text!a}\ntook {seconds:.1f} s", flush=True)

        usual = ["-seed=1", "-timeout=30", f"-max_len={2 * max(map(len, PARSERS[check])) + 200}", f"-dict={words}"]
        atheris.Setup([sys.argv[0], *usual, *options, str(corpus)], attempt, custom_mutator=mutate)
        atheris.Fuzz()


def main():
    options = [each for each in sys.argv[1:] if each.startswith("-")]
    checks = {check.__name__: check for check in PARSERS}
    names = [each for each in sys.argv[1:] if each not in options] or checks
    if not checks.keys() >= set(names):
        sys.exit(f"The parsers are {', '.join(checks)}.")
    instrument()
    for name in names:
        print(f"PARSER {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:  # libFuzzer ends its process when it is done.
            process = multiprocessing.get_context("fork").Process(target=fuzz, args=(checks[name], folder, options))
            process.start()
            process.join()
        if process.exitcode:
            print(f"FAULT: the run ended with {process.exitcode}", flush=True)


if __name__ == "__main__":
    main()
