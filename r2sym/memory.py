"""Trees and tables are many small objects with no cycles, on which the garbage collector only wastes time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collected() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
