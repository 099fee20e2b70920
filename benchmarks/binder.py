"""The memory of a reader who runs chapters 00 to 08 under `binder/start`, and closes no tab."""

import runpy
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import psutil
from traitlets.config import Config

from scripts.live_notebook import jupyterlab

ROOT = Path(__file__).parents[1]


def binder() -> Iterator[str]:
    """Chapters 00 to 08 as on Binder: the peak memory of the server and its kernels"""
    settings = runpy.run_path(str(ROOT / "binder/jupyter_server_config.py"), {"get_config": Config})
    with jupyterlab(str(ROOT / "binder/start")) as lab, ExitStack() as tabs:
        (server,) = (each for each in psutil.Process().children() if "jupyterlab" in each.cmdline())
        seen, done = [0.0], threading.Event()

        def watch() -> None:
            while not done.wait(0.2):
                seen.append(settings["bytes_in_use"](server) / 1e6)

        threading.Thread(target=watch, daemon=True).start()
        tabs.callback(done.set)
        yield "| Chapter | Peak |\n| --- | ---: |"
        for notebook in sorted(ROOT.glob("chapters/0[0-8]*")):
            shutil.copy(notebook, lab.folder)
            start, chapter = len(seen), tabs.enter_context(lab.open(notebook.name))
            chapter.command("notebook:run-all-cells")
            chapter.evaluate("len(In)")
            yield f"| {notebook.stem} | {max(seen[start:]):,.0f} MB |"
