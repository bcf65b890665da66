import asyncio
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import aclosing
from types import SimpleNamespace

import pytest

from envs import SetupError
from tests.job.town import FORMS, clerk
from webagent import Agent
from webagent.api.learning import JobOptions, learn
from webagent.models.model import Usage

distributed = pytest.importorskip("distributed")


@pytest.fixture
async def scheduler(tmp_path):
    """With two workers, each a process of its own."""
    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with distributed.Scheduler(**local) as running:
        line = [sys.executable, "-m", "dask", "worker", running.address, "--no-nanny"]
        line += ["--nthreads=1", "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
        line += ["--no-dashboard", f"--local-directory={tmp_path}"]
        workers = [subprocess.Popen(line) for _ in range(2)]
        try:
            async with asyncio.timeout(120):
                while len(running.workers) < len(workers):
                    await asyncio.sleep(0.1)
            yield running
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


async def test_a_job_outlives_a_killed_worker(scheduler, settings, store, chat_server):
    killed = []

    def kill_a_busy_worker(prompt):
        if not killed:
            killed.append(next(each for each in scheduler.workers.values() if each.processing).pid)
            os.kill(killed[0], signal.SIGKILL)
        return clerk(prompt)

    chat_server.script(kill_a_busy_worker)
    plugins = set(scheduler.worker_plugins)
    async with aclosing(learn(settings, JobOptions(scheduler=scheduler.address, minutes=3))) as job:
        async for progress in job:
            if progress.workflows == len(FORMS):
                break
    assert (len(scheduler.workers), progress.workflows, progress.failures) == (1, len(FORMS), 0)
    assert progress.tokens > 0
    assert set(scheduler.worker_plugins) == plugins
    leads = Counter(attempt.lead for attempt in store.site_map(settings.site_name).attempts)
    assert set(leads.values()) == {1}


async def test_a_model_of_ones_own_is_not_sent_to_workers(tmp_path):
    own = SimpleNamespace(name="own", usage=Usage(), complete=None)
    with pytest.raises(SetupError, match="cannot be sent to a cluster"):
        await anext(Agent(model=own, db=tmp_path / "demos.db").learn(scheduler="127.0.0.1:1"))


async def test_an_address_that_is_none_is_named(settings):
    with pytest.raises(SetupError, match="cannot reach a Dask scheduler at nonsense://x"):
        await anext(learn(settings, JobOptions(scheduler="nonsense://x")))
