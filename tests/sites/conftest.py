from contextlib import ExitStack

import pytest

from envs.sites.catalog import start_site


@pytest.fixture(scope="package")
def running():
    """One copy of each bundled site by name, started when first looked up."""
    with ExitStack() as stack:

        class Running(dict):
            def __missing__(self, name):
                return self.setdefault(name, stack.enter_context(start_site(name)))

        yield Running()
