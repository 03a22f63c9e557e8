"""The lock of all boards."""

import os
import threading

# One lock serves all boards, so that a fork can wait for it: the child then sees no half-made move.
BOARDS = threading.RLock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=BOARDS.acquire, after_in_parent=BOARDS.release, after_in_child=BOARDS.release)
