"""Binder stops a container at 2 GB, and a chapter's kernel lives on after its tab is closed."""

from contextlib import suppress

import psutil
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

# The rest is room for the cell that is running.
MOST_BYTES = 1.3e9


def bytes_in_use(server: psutil.Process) -> int:
    """The memory of the server and all that it has started. Shared pages count once."""
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):  # it has just ended
            total += process.memory_full_info().pss
    return total


class FrugalKernels(AsyncMappingKernelManager):
    """When memory runs short, stops the kernel that has been idle longest, but never the latest."""

    async def cull_kernels(self) -> None:
        *earlier, _ = sorted(self.list_kernels(), key=lambda k: k["last_activity"]) or [None]
        idle = [kernel["id"] for kernel in earlier if kernel["execution_state"] != "busy"]
        if idle and bytes_in_use(psutil.Process()) > MOST_BYTES:
            await self.shutdown_kernel(idle[0])


c = get_config()  # noqa: F821
c.ServerApp.kernel_manager_class = FrugalKernels
# Any timeout starts the calls of `cull_kernels`.
c.FrugalKernels.cull_idle_timeout, c.FrugalKernels.cull_interval = 1, 2
