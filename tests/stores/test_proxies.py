import os

import pytest

from remember.model.errors import Unavailable
from remember.stores.proxies import proxy_for, transport_for


@pytest.fixture(autouse=True)
def no_proxy_of_this_machine(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.2", "[::1]", "[fd00::5]", "10.1.2.3", "weaviate", "a.svc"])
def test_a_nearby_service_is_never_reached_through_a_proxy(monkeypatch, host):
    monkeypatch.setenv("http_proxy", "http://proxy.example:3128")
    assert proxy_for(f"http://{host}:8080/v1") is None


def test_a_remote_one_is_unless_it_is_exempt(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks5://proxy.example:1080")
    monkeypatch.setenv("no_proxy", "fd00::/8,.own.example")
    assert proxy_for("https://models.example/v1") == "socks5://proxy.example:1080"
    assert proxy_for("https://models.own.example/v1") is None
    assert transport_for("https://models.example/v1")


def test_a_proxy_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://proxy.example:1080")
    with pytest.raises(Unavailable, match="all_proxy"):
        transport_for("https://models.example/v1")
