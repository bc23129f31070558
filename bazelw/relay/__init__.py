"""The child process, its terminal or pipes, and signals."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # The same functions, without the cost of importing enum.

__all__ = ["signal"]
