"""Tunes the process's heap, so that a CPU driver takes fewer page faults."""

import ctypes
import platform
import sys
from threading import Thread

import numpy as np
from numpy.typing import NDArray

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
SETTINGS = {M_TRIM_THRESHOLD: 256 << 20, M_TOP_PAD: 64 << 20, M_MMAP_THRESHOLD: 32 << 20}
MADV_HUGEPAGE, MADV_POPULATE_WRITE = 14, 23
HUGE_PAGE = 2 << 20


def keep_freed_memory() -> None:
    """Make glibc keep freed memory. Lavapipe allocates and frees megabytes of triangle bins in every pass.

    By default they go back to the kernel, and faulting them in again takes a quarter of an aerial frame.
    """
    if platform.libc_ver()[0] == "glibc":
        for setting, value in SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)


def use_huge_pages(memory: NDArray[np.uint8]) -> None:
    """Have Linux fault this memory in 2 MiB at a time. A kernel may refuse, which is harmless."""
    if sys.platform == "linux":
        start = ctypes.c_void_p(memory.ctypes.data + -memory.ctypes.data % HUGE_PAGE)
        ctypes.CDLL(None).madvise(start, ctypes.c_size_t(len(memory) - HUGE_PAGE), MADV_HUGEPAGE)


def prefault(memory: NDArray[np.uint8]) -> Thread:
    """Prefault this memory on another thread. No byte changes.

    Join the thread before freeing the memory. An old kernel refuses the advice, which is harmless.
    """

    def advise() -> None:
        madvise, start = ctypes.CDLL(None).madvise, memory.ctypes.data
        # A page at a time, because no other thread can map memory during the call.
        for page in range(start + -start % HUGE_PAGE, start + len(memory) - HUGE_PAGE, HUGE_PAGE):
            madvise(ctypes.c_void_p(page), ctypes.c_size_t(HUGE_PAGE), MADV_POPULATE_WRITE)

    thread = Thread(target=advise if sys.platform == "linux" else None, name="pages")
    thread.start()
    return thread
