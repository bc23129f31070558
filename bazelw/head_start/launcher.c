/* Usage: launcher PYTHON ARGS...
 *
 * Becomes `PYTHON -IS -X "head_start=KEY PID FD" ARGS...`. KEY is a digest of the command, its folder and its
 * environment. If plan.py left a plan for that key, and no file that it rests on has changed, Bazel is started first,
 * as PID, with its output to be read from FD. Otherwise PID is 0, and Python does everything.
 *
 * It decides nothing and knows nothing of Bazel. At any doubt it starts nothing.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* As in relay/signals.py, which unblocks them once it can handle them. */
static const int HANDLED[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCHLD};
enum { LARGEST_PLAN = 1 << 20 };

struct command {
    char **words, **variables;
};

/* FNV-1a over the texts and their NULs. */
static uint64_t digest(uint64_t sum, char **texts) {
    for (; *texts; texts++)
        for (size_t at = 0, size = strlen(*texts) + 1; at < size; at++)
            sum = (sum ^ (unsigned char)(*texts)[at]) * 0x100000001b3;
    return sum;
}

/* It names a program to run, so it must be the user's own. The result ends with an empty field. */
static char *read_plan(const char *key, size_t *size) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_cache = cache && *cache == '/';
    char *path, *plan;
    struct stat file;
    if (!has_cache && !(home && *home == '/')) return NULL;
    if (asprintf(&path, "%s%s/bazelw/plans-1/%.2s", has_cache ? cache : home, has_cache ? "" : "/.cache", key) < 0)
        return NULL;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) return NULL;
    bool is_read = !fstat(fd, &file) && S_ISREG(file.st_mode) && file.st_size < LARGEST_PLAN &&
                   file.st_uid == geteuid() && !(file.st_mode & (S_IWGRP | S_IWOTH)) &&
                   (plan = calloc((*size = file.st_size) + 2, 1)) && read(fd, plan, *size) == file.st_size;
    close(fd);
    return is_read && !strcmp(plan, key) ? plan : NULL;
}

/* `look` is a stamp, a tab and a path. */
static bool is_unchanged(char *look) {
    const char *wanted = strsep(&look, "\t");
    char stamp[128] = "absent";
    struct stat file;
    if (look && !stat(look, &file))
        snprintf(stamp, sizeof stamp, "%ju %ju %jd %jd.%09ld", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
                 (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    return look && !strcmp(stamp, wanted);
}

/* The environment as the user gave it, with room for more. bin/bazelw keeps it in base64, as its shell edits it. */
static char **given_variables(size_t room, size_t *count) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *snapshot = getenv("BAZELW_ENVIRON"), *digit;
    char **variables;
    if (!snapshot) {
        for (*count = 0; environ[*count];) ++*count;
        variables = calloc(*count + room, sizeof *variables);
        return variables ? memcpy(variables, environ, *count * sizeof *variables) : NULL;
    }
    char *bytes = calloc(strlen(snapshot) + 1, 1), *end = bytes;
    if (!*snapshot || !bytes || !(variables = calloc(strlen(snapshot) + room, sizeof *variables))) return NULL;
    for (unsigned bits = 0, held = 0; *snapshot; snapshot++) {
        if (!(digit = strchr(DIGITS, *snapshot))) continue;
        bits = bits << 6 | (digit - DIGITS);
        if ((held += 6) >= 8) *end++ = bits >> (held -= 8);
    }
    for (*count = 0; bytes < end; bytes += strlen(bytes) + 1) variables[(*count)++] = bytes;
    return variables;
}

static char *with_our_pid(char *text) {
    char *mark = strchr(text, '\1'), *result;
    if (!mark) return text;
    return asprintf(&result, "%.*s%d%s", (int)(mark - text), text, getpid(), mark + 1) < 0 ? NULL : result;
}

/* plan.py says what the fields mean. */
static bool follow_plan(const char *key, int argc, char **argv, struct command *command) {
    size_t size, words = 0, variables;
    char *field = read_plan(key, &size);
    if (!field || !(command->words = calloc(size, sizeof(char *))) ||
        !(command->variables = given_variables(size, &variables)))
        return false;
    for (field += strlen(key) + 1;;) {
        char *value = field + 1, kind = *field;
        field += strlen(field) + 1;
        switch (kind) {
        case 'f':
            if (!is_unchanged(value)) return false;
            break;
        case 'w':
            command->words[words++] = value;
            break;
        case 'a':
            if (atoi(value) < 1 || atoi(value) > argc) return false;
            command->words[words++] = argv[argc - atoi(value)];
            break;
        case 'v':
            if (!(command->variables[variables++] = with_our_pid(value))) return false;
            break;
        default:
            return kind == '.' && words;
        }
    }
}

/* As relay/channel.py does: a pty like the terminal, or else a pipe. The reader comes first. */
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
static pid_t spawn(const struct command *command, int writer, bool carries_stdout, const sigset_t *mask) {
    volatile bool has_failed = false;
    pid_t pid = vfork();
    if (pid == 0) {
        if (dup2(writer, 2) >= 0 && (!carries_stdout || dup2(writer, 1) >= 0) && !sigprocmask(SIG_SETMASK, mask, NULL))
            execve(command->words[0], command->words, command->variables);
        has_failed = true;
        _exit(126);
    }
    if (pid > 0 && has_failed) waitpid(pid, NULL, 0);
    return pid < 0 || has_failed ? 0 : pid;
}

/* Returns 0, and leaves all as it was, if nothing was started. */
static pid_t start(const struct command *command, int *reader) {
    struct stat in, out, err;
    struct sigaction on_child;
    sigset_t handled, mask;
    int ends[2];
    if (fstat(0, &in) || fstat(1, &out) || fstat(2, &err)) return 0;
    /* Where SIGCHLD is ignored, the exit code of a quick child would be lost. */
    if (sigaction(SIGCHLD, NULL, &on_child) || on_child.sa_handler == SIG_IGN) return 0;
    sigemptyset(&handled);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (size_t at = 0; at < sizeof HANDLED / sizeof *HANDLED; at++) {
        if (sigismember(&mask, HANDLED[at])) return 0;
        sigaddset(&handled, HANDLED[at]);
    }
    sigprocmask(SIG_BLOCK, &handled, NULL);
    bool is_one_place = out.st_dev == err.st_dev && out.st_ino == err.st_ino;
    pid_t pid = open_channel(ends) ? spawn(command, ends[1], is_one_place, &mask) : 0;
    if (pid)
        fcntl(*reader = ends[0], F_SETFD, 0); /* The rest closes as Python starts. */
    else
        sigprocmask(SIG_SETMASK, &mask, NULL);
    return pid;
}

int main(int argc, char **argv) {
    char key[17], option[64], *folder[] = {getcwd(NULL, 0), NULL}, **python = calloc(argc + 3, sizeof *python);
    struct command command;
    int reader = -1;
    if (argc < 2 || !python) return 2;
    uint64_t sum = digest(digest(digest(0xcbf29ce484222325 + argc, folder), argv + 1), environ);
    snprintf(key, sizeof key, "%016jx", (uintmax_t)sum);
    pid_t pid = follow_plan(key, argc, argv, &command) ? start(&command, &reader) : 0;

    snprintf(option, sizeof option, "head_start=%s %d %d", key, pid, reader);
    memcpy(python, (char *[]){argv[1], "-IS", "-X", option}, 4 * sizeof *python);
    memcpy(python + 4, argv + 2, (argc - 2) * sizeof *python);
    execv(argv[1], python);
    fprintf(stderr, "bazelw: cannot run %s: %m\n", argv[1]);
    if (pid) kill(pid, SIGTERM);
    return 127;
}
