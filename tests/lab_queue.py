"""Starting or stopping a lab is nearly all waiting, so it is done while tests run."""

import subprocess
import tempfile
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.lab.labkit import SLURM_LAB, Lab

_STARTED_AHEAD = 2


class LabQueue:
    def __init__(self, wanted, env):
        self._wanted, self._env = wanted, env
        self._started, self._stops, self._pool = 0, [], ThreadPoolExecutor(_STARTED_AHEAD + 2)
        self._waiting = deque()
        # A lab needs a short path that its users can enter, which pytest's folders are not.
        self._parent = tempfile.TemporaryDirectory(prefix="lab-", ignore_cleanup_errors=True)
        Path(self._parent.name).chmod(0o755)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._parent, self._pool:
            for start in self._waiting:
                if not start.exception():  # One that fails to start stops itself.
                    self._stop(start.result())
            for stop in self._stops:
                stop.result()

    @contextmanager
    def next_lab(self):
        while not self._waiting or (len(self._waiting) <= _STARTED_AHEAD and self._started < self._wanted):
            self._started += 1
            self._waiting.append(self._pool.submit(self._run, "up", Lab(f"{self._parent.name}/{self._started}")))
        self._waiting[0].exception()  # Waits while it is still in the queue, so that it is stopped even on Ctrl-C.
        lab = self._waiting.popleft().result()
        try:
            yield lab
        finally:
            self._stop(lab)

    def _stop(self, lab):
        self._stops.append(self._pool.submit(self._run, "down", lab))

    def _run(self, verb, lab):
        done = subprocess.run([SLURM_LAB, verb, lab.dir], env=self._env, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return lab
