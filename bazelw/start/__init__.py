"""All that happens before Bazel starts and while it runs well. It is written for start-up time."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # The same functions, without the cost of importing enum.

__all__ = ["signal"]
