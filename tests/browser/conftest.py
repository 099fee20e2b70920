import os

import pytest

from scripts.live_notebook import find_chromium, jupyterlab


@pytest.fixture(scope="session")
def server():
    if find_chromium() is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("The browser tests need Chromium or Chrome on PATH.")
    with jupyterlab() as running:
        yield running
