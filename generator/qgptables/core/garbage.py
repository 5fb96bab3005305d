"""Python's garbage collector, in the processes that the package itself starts."""

import atexit
import gc

_OBJECTS_PER_COLLECTION = 100_000


def collect_less_garbage() -> None:
    """Searching the libraries' many lasting objects takes half a second, as does the exit."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
