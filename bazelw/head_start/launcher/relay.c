/* Relays the first moments of a build. Where cores are few, Python's start slows Bazel down even from beside it. */
#include "launcher.h"

#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const double LONGEST_SECONDS = 0.3;

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int milliseconds_left(const struct running *bazel) {
    double passed = now() - bazel->started;
    return passed < 0 || passed > LONGEST_SECONDS ? 0 : (LONGEST_SECONDS - passed) * 1000;
}

/* Never waits for a slow reader, since no signal could be passed on meanwhile. */
static int pass_on(const char *data, int size) {
    struct pollfd out = {2, POLLOUT, 0};
    int written = poll(&out, 1, 0) > 0 && out.revents == POLLOUT ? write(2, data, size) : 0;
    return written < 0 ? 0 : written;
}

static bool has_succeeded(pid_t pid) {
    siginfo_t end = {0};
    return !waitid(P_PID, pid, &end, WEXITED | WNOHANG | WNOWAIT) && end.si_code == CLD_EXITED && !end.si_status;
}

/* False at the first thing out of the ordinary: a signal, much output, a write that falls short, time, or a failure. */
bool relay_to_a_quiet_end(const struct plan *plan, struct running *bazel) {
    if (!plan->worries[0]) return false;
    char output[PIPE_BUF]; /* No more than the pipe of the record is sure to hold. */
    struct pollfd channel_and_signals[] = {{bazel->reader, POLLIN, 0},
                                           {signalfd(-1, &bazel->blocked, SFD_CLOEXEC), POLLIN, 0}};
    struct pollfd *channel = channel_and_signals;
    int size = 0;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    while (size == bazel->relayed && size < PIPE_BUF && poll(channel_and_signals, 2, milliseconds_left(bazel)) > 0 &&
           channel->revents) {
        int count = read(channel->fd, output + size, PIPE_BUF - size);
        if (count <= 0) {
            channel->fd = -1; /* The output has ended, and SIGCHLD is still to come. */
            continue;
        }
        bazel->relayed += pass_on(output + size, count);
        size += count;
    }
    bool is_quiet = channel->fd < 0 && has_succeeded(bazel->pid);
    for (char **worry = plan->worries; *worry; worry++) is_quiet &= !memmem(output, size, *worry, strlen(*worry));
    if (!is_quiet && write(bazel->record[1], output, size) != size) bazel->relayed = 0;
    return is_quiet;
}
