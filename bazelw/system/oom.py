"""The kernel's count of the processes that it has killed for memory. Every build reads it, so it imports little."""

from bazelw.system import files

COUNTERS = "/proc/vmstat"


def kills() -> int | None:
    """Since the machine started, in any container. None where the kernel does not say: macOS, or Linux before 4.13."""
    count = files.read_bytes(COUNTERS).partition(b"\noom_kill ")[2].partition(b"\n")[0]
    return int(count) if count.isdigit() else None
