"""Private copies of the real applications: seeded once, then served from a process each.

Django and Trac keep their settings in globals, so copies cannot share a process. A site's package
holds `application.py` (see `host.Application`) and `records.toml` (see `records.Tables`).
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from envs.env import SetupError
from envs.sites.records import RecordedSite, Snapshot, Tables, changes_between
from envs.sites.site import Check, SitePage

SITES = Path(__file__).parent
DATABASE = "site.db"
LIBRARIES = ("django", "django-oscar", "django-machina", "sorl-thumbnail", "trac")
CHANGES_SHOWN = 5

Ask = Callable[[str], str]
"""Sends a host process one line and returns its answer."""


class HostedSite(RecordedSite):
    def __init__(self, name: str, seed: Path, ask: Ask) -> None:
        super().__init__(ask("address"))
        self.folder = Path(ask("folder"))
        self._tables = Tables.load(SITES / name / "records.toml")
        self._seed = seed
        self._ask = ask

    def restore(self) -> None:
        self._ask("restore")

    def snapshot(self) -> Snapshot:
        self._ask("wait")
        return self._tables.read(self.folder / DATABASE)

    async def check(self, page: SitePage) -> Check:
        changes = [str(change) for change in changes_between(self._seeded, self.snapshot())]
        if len(changes) > CHANGES_SHOWN:
            changes[CHANGES_SHOWN:] = [f"and {len(changes) - CHANGES_SHOWN} more"]
        return Check(records="; ".join(changes) or "no changes")

    @cached_property
    def _seeded(self) -> Snapshot:
        return self._tables.read(self._seed / DATABASE)


@contextmanager
def start_application(name: str, port: int = 0) -> Iterator[HostedSite]:
    seed = seeded_copy(name)
    with _host(name, seed, port) as ask:
        yield HostedSite(name, seed, ask)


def seeded_copy(name: str) -> Path:
    """The folder that every copy starts from, built on first use and when its sources change."""
    cache = user_cache_path("webagent") / "sites"
    seed = cache / f"{name}-{_fingerprint(name)}"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{name}.lock"):
            if not seed.exists():
                with _host(name, None, 0) as ask:
                    draft = cache / f"{name}.draft"
                    shutil.rmtree(draft, ignore_errors=True)
                    shutil.copytree(ask("folder"), draft).rename(seed)
    except OSError as error:
        raise SetupError(f"cannot keep the site {name} in {cache}: {error}") from None
    return seed


def _fingerprint(name: str) -> str:
    digest = hashlib.sha256(" ".join(map(version, LIBRARIES)).encode())
    for path in sorted([SITES / "django_site.py", *(SITES / name).glob("*.*")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


@contextmanager
def _host(name: str, seed: Path | None, port: int) -> Iterator[Ask]:
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            [sys.executable, "-m", "envs.sites.host", name, str(seed or ""), str(port)],
            cwd=SITES.parent.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
            start_new_session=True,  # Ctrl-C is for the parent, which then stops the host
        ) as process,
    ):

        def ask(command: str) -> str:
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(f"{command}\n".encode())
            if answer := process.stdout.readline():
                return answer.decode().strip()
            log.seek(0)
            *_, cause = ["it was stopped", *log.read().splitlines()]
            raise SetupError(f"the site {name} is not running: {cause}")

        try:
            yield ask
        finally:
            process.communicate(b"stop\n")
