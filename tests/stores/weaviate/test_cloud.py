"""The engine on a Weaviate that is set up as Weaviate Cloud is."""

import asyncio

import numpy as np
import pytest

from remember.server.doctor import FAILED, examine
from remember.stores.weaviate.channel import grpc_address
from support.indexes import memory, numbers, opened_index, owners_scope
from support.weaviate import own_nodes
from support.world import settings_for


@pytest.mark.parametrize(
    ("url", "grpc_url", "expected"),
    [
        ("https://a1.c0.gcp.weaviate.cloud", None, "https://grpc-a1.c0.gcp.weaviate.cloud:443"),
        ("https://a1.weaviate.network/", None, "https://a1.grpc.weaviate.network:443"),
        ("https://a1.weaviate.cloud", "other.example", "https://other.example:443"),
        ("https://own.example", None, "https://own.example:50051"),
        ("http://[::1]:8080", None, "http://[::1]:50051"),
    ],
)
def test_where_grpc_is(url, grpc_url, expected):
    assert grpc_address(url, grpc_url).geturl() == expected


async def test_with_async_indexing_a_row_is_found_as_soon_as_it_is_written(tmp_path):
    async def write_and_find(index, number, vector):
        await index.write("ann", [memory(number, vector=vector)])
        assert numbers(await index.nearest(owners_scope(), np.array(vector, np.float32), limit=1)) == [number]

    with own_nodes(1, ASYNC_INDEXING="true", DEFAULT_QUANTIZATION="rq-8") as [node]:
        async with opened_index(tmp_path, node) as (index, _):
            for sign in (1, -1):  # New rows, and then new vectors for them.
                await asyncio.gather(*(write_and_find(index, n, sign * np.eye(9)[n]) for n in range(1, 9)))
            await index.write("ann", [memory(n, vector=[n, 1]) for n in range(10, 1210)])
            node.stop()
            await asyncio.to_thread(node.start)
            assert len(await index.nearest(owners_scope(), np.ones(2, np.float32), limit=2000)) == 1200


@pytest.mark.parametrize(
    ("setting", "value"), [("MAXIMUM_ALLOWED_COLLECTIONS_COUNT", "1"), ("ALLOWED_VECTOR_INDEX_TYPES", "hfresh")]
)
async def test_the_doctor_refuses_a_free_cluster_with_the_reason(tmp_path, setting, value):
    with own_nodes(1, **{setting: value}) as [node]:
        settings = settings_for(tmp_path, weaviate_url=node.url, weaviate_grpc_url=node.grpc_url)
        [finding] = [each async for each in examine(settings) if each.subject == "Weaviate"]
    assert (finding.verdict, setting in finding.words, "paid cluster" in finding.words) == (FAILED, True, True), finding


async def test_no_proxy_comes_between_remember_and_a_weaviate_on_its_machine(weaviate, tmp_path, monkeypatch):
    asked = []
    async with await asyncio.start_server(lambda _, writer: asked.append(writer.close()), "127.0.0.1", 0) as proxy:
        address = f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        for name, value in {"http_proxy": f"http://{address}", "all_proxy": f"socks5://{address}"}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("no_proxy", "fd00::/8")
        async with opened_index(tmp_path, weaviate, deadline=5) as (index, _):
            await index.check()
    assert asked == []
