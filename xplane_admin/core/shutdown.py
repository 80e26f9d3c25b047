"""Ends a role's process while its threads are still running."""

import logging
import os
from typing import NoReturn


def exit_at_once(code: int = 0) -> NoReturn:
    """Flushes the logs and exits, without Python's or the C libraries' clean-up.

    A normal exit waits for the threads of hung reconciles. It also frees OpenSSL's tables under the
    threads that watch the cluster, which can end the process with a segmentation fault.
    """
    logging.shutdown()
    os._exit(code)
