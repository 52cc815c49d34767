"""Keeps the C heap from shrinking between frames, for drivers that run on the CPU."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
SETTINGS = {M_TRIM_THRESHOLD: 256 << 20, M_TOP_PAD: 64 << 20, M_MMAP_THRESHOLD: 32 << 20}


def keep_freed_memory() -> None:
    """Lavapipe allocates and frees megabytes of triangle bins in every pass.

    By default glibc hands them back to the kernel each time, and faulting them in again takes a quarter of an
    aerial frame.
    """
    if platform.libc_ver()[0] == "glibc":
        for setting, value in SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)
