"""The link between JupyterLab's page and a kernel, set up for labs."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once.

    A frame follows a few small messages, and TCP would hold it back until the browser had
    acknowledged those, which can take 40 ms.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
