"""Many real sidecars, or their agents, in one process, which ends when its parent does."""

import asyncio
import contextlib
import logging
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from venire.logs import configure_logs
from venire.settings import load_settings
from venire.sidecar.server import serve
from venire.sidecar.settings import SidecarSettings
from venire.transport.addresses import bind_problem
from venire.transport.process import new_loop
from venire_client import Client


@contextlib.contextmanager
def started(kind: str, members: Path) -> Iterator[None]:
    command = [sys.executable, "-m", __name__, kind, str(members)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            if not (child.stdout and child.stdout.readline()):
                raise RuntimeError(f"The {kind} did not start.")
            yield
        finally:
            child.kill()


async def _sidecars(folders: list[Path]) -> None:
    configure_logs("error", "crowd")
    tasks = []
    for folder in folders:
        settings = load_settings(SidecarSettings, folder / "sidecar.toml")
        tasks.append(asyncio.create_task(serve(settings, asyncio.Event())))
        while not (tasks[-1].done() and tasks[-1].result()):
            await asyncio.sleep(0.005)
            if bind_problem(settings.health):
                break
    print("ready", flush=True)
    await asyncio.to_thread(sys.stdin.read)


def _agents(folders: list[Path]) -> None:
    logging.disable(logging.WARNING)
    clients = [Client(folder) for folder in folders]
    for client in clients:
        client.agent(max_concurrent=2)(lambda _query: "42")
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    found = sorted(Path(sys.argv[2]).iterdir())
    if sys.argv[1] == "agents":
        _agents(found)
    else:
        new_loop().run_until_complete(_sidecars(found))
