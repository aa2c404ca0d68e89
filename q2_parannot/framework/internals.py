"""All that we use of QIIME 2 beyond its documented interface.

Any of it may be renamed in a later release. Each function then falls back on documented calls,
and a run loses nothing but its count of reused tasks, a prompt start after it was stopped, or
warnings that show without --verbose.
"""

from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from threading import Thread
from typing import Any


def saved_results(ctx: Any) -> set[str]:
    """Find the UUIDs of the results that an earlier run left for this one to reuse."""
    try:
        return set(ctx.cache.named_pool.get_data())
    except Exception:  # there is no pool, or the cache works in some other way now
        return set()


def cache_lock(ctx: Any) -> AbstractContextManager:
    """Find the lock that a process holds while it changes the cache."""
    try:
        return ctx.cache.lock
    except AttributeError:
        return nullcontext()


def visible_warning_category() -> type[Warning] | None:
    """Find the kind of warning that the command shows without --verbose, if it has one."""
    try:
        return import_module("qiime2.core.exceptions").RachisWarning
    except (ImportError, AttributeError):
        return None


def future_of(outputs: Iterable[Any]) -> Future:
    """Turn what calling an action returned, whether promised or finished, into a future of it."""
    if isinstance(own := vars(outputs).get("_future_"), Future):
        return own
    future: Future = Future()

    def wait() -> None:
        try:
            future.set_result([output.result() for output in outputs])
        except Exception as error:
            future.set_exception(error)

    if isinstance(outputs, tuple):  # serial and reused tasks come back finished
        future.set_result(outputs)
    else:
        Thread(target=wait, daemon=True).start()
    return future
