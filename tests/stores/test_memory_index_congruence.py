"""Both engines give the same answers to generated reads, whether the embedded one has its rows in files or not."""

from remember.model.times import format_time
from support.generated_reads import MOMENTS, ROWS, Chance, plain
from support.indexes import id_of, opened_index
from support.segments import use_small_segments, without_files


async def test_generated_reads_after_generated_writes_agree_exactly(weaviate, tmp_path, monkeypatch):
    use_small_segments(monkeypatch, tail_rows=20, piece_rows=50)
    chance, answered = Chance(1), 0
    weaviate.wipe()
    async with (
        opened_index(tmp_path / "a") as (embedded, _),
        opened_index(tmp_path / "b", weaviate) as (scaled, _),
        without_files(tmp_path / "c") as in_memory,
    ):
        indexes = (in_memory, embedded, scaled)
        for _ in range(4):
            rows = [*(chance.memory() for _ in range(ROWS)), *(chance.relationship() for _ in range(ROWS // 2))]
            read = {id_of(chance.randrange(ROWS)): [format_time(chance.choice(MOMENTS))] for _ in range(20)}
            for index in indexes:
                await index.write("ann", rows)
                await index.record_access("ann", read)
            for number in range(250):
                method, arguments = chance.read()
                monkeypatch.setattr("remember.stores.weaviate.keywords.FEW_ROWS", (0, ROWS)[number % 2])
                wanted, *got = [plain(method, await getattr(each, method)(**arguments)) for each in indexes]
                assert got == [wanted, wanted], (method, arguments)
                answered += bool(wanted)
    assert answered > 500
