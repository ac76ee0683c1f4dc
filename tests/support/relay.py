"""A TCP relay on loopback. To its clients, stopping it is the same as killing the server behind it."""

import asyncio
import threading
from contextlib import contextmanager, suppress

from support.weaviate import free_ports_in_a_row


class Relay:
    """The server's bytes take `delay` seconds, so that a stop can fall between a write and its answer."""

    def __init__(self, loop, server_port, delay):
        self._loop, self._server_port, self._delay = loop, server_port, delay
        self._listener, self._connections = None, set()
        [self.port] = free_ports_in_a_row(1)

    def start(self):
        listening = asyncio.start_server(self._join, "127.0.0.1", self.port)
        self._listener = asyncio.run_coroutine_threadsafe(listening, self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._break_off(), self._loop).result()

    async def _break_off(self):
        self._listener.close()
        while self._connections:
            for each in self._connections:
                each.cancel()
            await asyncio.wait(self._connections)

    async def _join(self, from_client, to_client):
        self._connections.add(task := asyncio.current_task())
        task.add_done_callback(self._connections.discard)
        ends = [to_client]
        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server_port)
            ends.append(to_server)
            await asyncio.gather(_pass_on(from_client, to_server, 0), _pass_on(from_server, to_client, self._delay))
        for end in ends:
            end.transport.abort()


async def _pass_on(source, target, delay):
    while data := await source.read(2**16):
        await asyncio.sleep(delay)
        target.write(data)
    target.close()


@contextmanager
def relaying(server_port, delay=0.01):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    relay = Relay(loop, server_port, delay)
    try:
        relay.start()
        yield relay
        relay.stop()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
