"""Playwright's AI snapshot, from the version of Playwright that we use."""

from benchmarks.environment.contenders.contract import serve
from benchmarks.environment.contenders.plain import Plain


class Snapshot(Plain):
    def observe(self) -> str:
        return self.page.aria_snapshot(mode="ai")


if __name__ == "__main__":
    serve(Snapshot)
