"""Jupyter kernels that are forked from one process, so that kernellab is imported only once.

Each is still a process of its own, which can loop, crash and be interrupted. Tests that run the
`kernellab` command or a server as a subprocess start kernels in the ordinary way.
"""

import gc
import multiprocessing.forkserver
import os
import pkgutil
import runpy
import sys

import pytest

from kernellab.exercises import checks

PRELOADED = [
    *(each.name for each in pkgutil.iter_modules(checks.__path__, f"{checks.__name__}.")),
    *("ipykernel.kernelapp", "pytest"),
    *("matplotlib.figure", "matplotlib.backends.backend_agg"),
]


class ForkedKernel:
    """As much of `subprocess.Popen` as jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, cwd, env, **_):
        context = multiprocessing.get_context("forkserver")
        has_group, announce = context.Pipe(duplex=False)
        arguments = command[command.index("ipykernel_launcher") + 1 :]
        # By its path, since only pytest can import this module by its name.
        script = (__file__, {"launch": (arguments, cwd, env, announce)}, "__kernel__")
        self.process = context.Process(target=runpy.run_path, args=script, daemon=True)
        self.process.start()
        announce.close()
        self.pid = has_group.recv()  # jupyter_client signals the group, which must not be pytest's

    def poll(self):
        return self.process.exitcode

    def send_signal(self, number):
        """This is tried only if the group has ended, so there is nothing to signal."""

    def wait(self):
        self.process.join()
        return self.poll()


def _serve(arguments, cwd, env, announce):
    from ipykernel.kernelapp import launch_new_instance

    gc.freeze()  # or the first collection would copy all the memory that is shared
    os.setsid()
    announce.send(os.getpid())
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    launch_new_instance(arguments, parent_handle=os.getppid())


@pytest.fixture(scope="module", autouse=True)
def forked_kernels():
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux":
            # The server imports from the folder in which it starts, so that must be no test's own.
            multiprocessing.set_forkserver_preload(PRELOADED)
            multiprocessing.forkserver.ensure_running()
            launch = "jupyter_client.provisioning.local_provisioner.launch_kernel"
            patch.setattr(launch, ForkedKernel)
        yield


if __name__ == "__kernel__":
    _serve(*globals()["launch"])
