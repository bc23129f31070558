/* Starts Bazel and the witness of its signals, as relay/child.py, channel.py and signals.py do. */
#include "launcher.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* They stay blocked until Python can handle them, so that none is lost. */
static const int HANDLED[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCHLD};

/* A pty like the terminal, or else a pipe. The reader comes first. */
static bool open_channel(int ends[2]) {
    struct termios mode;
    struct winsize size;
    if (tcgetattr(2, &mode)) return !pipe2(ends, O_CLOEXEC);
    mode.c_oflag &= ~OPOST;
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    if ((ends[0] = posix_openpt(flags)) < 0 || unlockpt(ends[0]) || !ptsname(ends[0])) return false;
    return (ends[1] = open(ptsname(ends[0]), flags)) >= 0 && !tcsetattr(ends[1], TCSANOW, &mode) &&
           !ioctl(2, TIOCGWINSZ, &size) && !ioctl(ends[0], TIOCSWINSZ, &size);
}

/* Not posix_spawn, which leaves two of glibc's own signals ignored in the child. */
static pid_t spawn_bazel(const struct plan *plan, int writer, bool carries_stdout, const sigset_t *mask) {
    volatile bool has_failed = false;
    pid_t pid = vfork();
    if (pid == 0) {
        if (dup2(writer, 2) >= 0 && (!carries_stdout || dup2(writer, 1) >= 0) && !sigprocmask(SIG_SETMASK, mask, NULL))
            execve(plan->words[0], plan->words, plan->variables);
        has_failed = true;
        _exit(126);
    }
    if (pid > 0 && has_failed) waitpid(pid, NULL, 0);
    close(writer);
    return pid < 0 || has_failed ? 0 : pid;
}

static void spawn_witness(const struct plan *plan, struct running *bazel, const sigset_t *mask) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int input[2], reports[2];
    char pid[16], *words[] = {"sh", "-c", plan->witness, "sh", pid, NULL};
    snprintf(pid, sizeof pid, "%d", bazel->pid);
    if (pipe2(input, O_CLOEXEC) || pipe2(reports, O_CLOEXEC) || posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, input[0], 0) ||
        posix_spawn_file_actions_adddup2(&actions, reports[1], 1) || posix_spawn_file_actions_addclose(&actions, 2) ||
        posix_spawnattr_init(&attributes) || posix_spawnattr_setsigmask(&attributes, mask) ||
        posix_spawnattr_setsigdefault(&attributes, &bazel->blocked) ||
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF) ||
        posix_spawn(&bazel->witness, "/bin/sh", &actions, &attributes, words, (char *[]){NULL}))
        return;
    bazel->witness_input = input[1];
    bazel->witness_reports = reports[0];
}

/* False if Python could not restore the caller's mask, or if a quick child's exit code would be lost. */
static bool block_signals(sigset_t *blocked, sigset_t *mask) {
    struct sigaction on_child;
    if (sigaction(SIGCHLD, NULL, &on_child) || on_child.sa_handler == SIG_IGN) return false;
    sigemptyset(blocked);
    sigprocmask(SIG_BLOCK, NULL, mask);
    for (size_t at = 0; at < sizeof HANDLED / sizeof *HANDLED; at++) {
        if (sigismember(mask, HANDLED[at])) return false;
        sigaddset(blocked, HANDLED[at]);
    }
    return !sigprocmask(SIG_BLOCK, blocked, NULL);
}

bool start(const struct plan *plan, struct running *bazel) {
    struct stat in, out, err;
    sigset_t mask;
    int ends[2];
    *bazel = (struct running){.started = now(), .witness_input = -1, .witness_reports = -1};
    if (fstat(0, &in) || fstat(1, &out) || fstat(2, &err) || !block_signals(&bazel->blocked, &mask)) return false;
    bool is_one_place = out.st_dev == err.st_dev && out.st_ino == err.st_ino;
    if (pipe2(bazel->record, O_CLOEXEC) || !open_channel(ends) ||
        !(bazel->pid = spawn_bazel(plan, ends[1], is_one_place, &mask))) {
        sigprocmask(SIG_SETMASK, &mask, NULL);
        return false;
    }
    bazel->reader = ends[0];
    spawn_witness(plan, bazel, &mask);
    return true;
}
