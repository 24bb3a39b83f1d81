"""Telling a worker's processes that it is to stop, so that they hand their jobs back."""

import mmap

# Memory that every process forked from this one shares.
_flag = mmap.mmap(-1, 1)


class Stopped(BaseException):
    """Raised in a job that is still running a moment after its worker was told to stop."""


def request_stop() -> None:
    _flag[0] = 1


def stop_requested() -> bool:
    return bool(_flag[0])
