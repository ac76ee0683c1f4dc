"""The promises of docker-compose.yml that can be checked without a Docker engine."""

import json
import re

import click
import yaml

from remember.server.cli import main
from remember.server.config import PREFIX, Settings
from support.world import ROOT

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def test_only_remember_can_be_reached():
    assert COMPOSE["services"]["remember"]["ports"] == ["127.0.0.1:8000:8000"]
    assert COMPOSE["networks"]["stores"]["internal"]
    for name in ("weaviate", "firestore"):
        store = COMPOSE["services"][name]
        assert (store.get("ports"), store["networks"]) == (None, ["stores"])
        assert store["healthcheck"]


def test_by_default_all_data_is_in_volumes():
    started = {name: service for name, service in COMPOSE["services"].items() if "profiles" not in service}
    remember, weaviate = started.pop("remember"), started.pop("weaviate")
    assert not started and not remember["environment"]["REMEMBER_FIRESTORE_PROJECT"]
    assert remember["depends_on"]["firestore"]["required"] is False
    assert f"data:{re.search(r'REMEMBER_DATA_DIR=([/a-z]+)', DOCKERFILE)[1]}" in remember["volumes"]
    assert f"weaviate:{weaviate['environment']['PERSISTENCE_DATA_PATH']}" in weaviate["volumes"]


def test_no_image_has_a_tag_that_expires():
    assert re.search(r":\d+\.\d+\.\d+$", COMPOSE["services"]["weaviate"]["image"])
    assert COMPOSE["services"]["firestore"]["image"].endswith(":emulators")


def test_no_proxy_comes_between_remember_and_the_stores():
    assert set(COMPOSE["services"]["remember"]["environment"]["no_proxy"].split(",")) == {"weaviate", "firestore"}


def test_every_setting_exists():
    named = re.findall(rf"{PREFIX}(\w+)", DOCKERFILE + json.dumps(COMPOSE))
    assert named and {name.lower() for name in named} <= Settings.model_fields.keys()


def test_the_images_command_is_one_that_remember_takes():
    name, *arguments = json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.M)[1])
    context = main.get_command(click.Context(main), name).make_context(name, arguments)
    assert (context.params["host"], context.params["port"]) == ("0.0.0.0", 8000)


def test_the_build_is_given_every_folder_of_the_package():
    folders = {f"!{file.parent.name}/" for file in ROOT.glob("*/__init__.py")} - {"!tests/", "!benchmarks/"}
    assert folders <= set((ROOT / ".dockerignore").read_text().splitlines())
