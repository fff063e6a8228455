"""Clients that ask, submit, write and act, as fast as they are served, and note all that they are told."""

import contextlib
import itertools
import random
import threading
import time
from string import ascii_lowercase

from tests.chaos.arena import CALLERS
from tests.chaos.history import Told, digest_of
from venire_client import BlockedError, Source, VenireError

_THREADS_A_CALLER = 5  # of which the first writes, so that no round waits behind the queue of writes
_PAUSE_S = 0.2


class Load:
    def __init__(self, arena, history, seed):
        self.history, self._seed, self._numbers = history, seed, itertools.count(1)
        self.clients = {name: arena.swarm.client(name, retry_s=1) for name in CALLERS}
        self._latest = {}  # for each caller the call that began last, which another thread repeats
        self._crashes = []

    @contextlib.contextmanager
    def running(self):
        stop = threading.Event()
        threads = [
            threading.Thread(
                target=self._work,
                args=(name, random.Random(f"{self._seed}{name}{n}"), stop, n == 0),
                daemon=True,
            )
            for name in CALLERS
            for n in range(_THREADS_A_CALLER)
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join(120)
        assert not self._crashes, self._crashes
        assert not any(thread.is_alive() for thread in threads), "A call never returned."

    def ask(self, caller, number=None):
        number = number or next(self._numbers)
        result = self.clients[caller].ask(f"What is {number} + 7?", **_options(number))
        return self._note(caller, number, result)

    def submit(self, caller, number):
        request_id = self.clients[caller].submit(f"What is {number} + 7?", **_options(number))
        self.history.submitted.append((caller, request_id))
        if number % 2:  # the rest are left for the coordinators to finish by themselves
            self._note(caller, number, self.clients[caller].collect(request_id, 10))

    def submit_slow(self, caller):
        number = next(self._numbers)
        request_id = self.clients[caller].submit(f"Slowly, what is {number} + 7?", **_options(number))
        self.history.submitted.append((caller, request_id))

    def write(self, caller, number=None):
        number = number or next(self._numbers)
        rng = random.Random(number)
        text = "{} stocks {} {} and {}.".format(
            *("".join(rng.choices(ascii_lowercase, k=8)) for _ in range(4))
        )
        entry = self.clients[caller].remember(text, source=Source.tool(f"db://depots/{number}"))
        self.history.written.append((entry.id, text))

    def act(self, caller, number):
        is_true = number % 3 > 0
        claim = f"{number} + 7 is {number + (7 if is_true else 8)}."
        with contextlib.suppress(BlockedError), self.clients[caller].guarded("pay", {"order": number}, claim):
            self.history.acted.append((f"pay {number}", is_true))

    def _work(self, caller, rng, stop, writes):
        call = None
        while not stop.is_set():
            if call is None and rng.random() < 0.1:
                call = self._latest.get(caller)
            if call is None:
                (kind,) = rng.choices(
                    (self.ask, self.submit, self.write, self.act), (0, 0, 1, 0) if writes else (14, 4, 0, 2)
                )
                call = self._latest[caller] = kind, next(self._numbers)
            try:
                call[0](caller, call[1])
                call = None
            except VenireError as error:
                self.history.errors.append(type(error).__name__)
                call = call if rng.random() < 0.8 else None  # most are tried again, under the same id
                time.sleep(_PAUSE_S)
            except Exception as error:
                return self._crashes.append(error)
        return None

    def _note(self, caller, number, result):
        answer, digest = None if result.escalated else result.answer, digest_of(result.certificate)
        self.history.told.append(
            Told((caller, result.request_id), result.round_id, digest, answer, str(number + 7))
        )
        return result


def _options(number):
    return {"request_id": f"sum-{number}", "answer_type": "number"}
