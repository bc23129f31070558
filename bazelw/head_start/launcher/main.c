/* Usage: launcher PYTHON ARGS...
 *
 * Becomes `PYTHON -IS -X head_start=KEY ARGS...`, where KEY is a digest of the command, its folder and its environment.
 * If Python left a plan for that key which still holds, Bazel is started first, and the numbers by which Python takes
 * it over follow the key. A build that ends quickly and well needs no Python at all.
 *
 * It decides nothing and knows nothing of Bazel. At any doubt it leaves the rest to Python.
 */
#include "launcher.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* FNV-1a over the texts and their NULs. */
static uint64_t digest(uint64_t sum, char **texts) {
    for (; *texts; texts++)
        for (size_t at = 0, size = strlen(*texts) + 1; at < size; at++)
            sum = (sum ^ (unsigned char)(*texts)[at]) * 0x100000001b3;
    return sum;
}

/* As Running in relay/child.py reads it. Every other descriptor of ours closes as Python starts. */
static void hand_over(const struct running *bazel, char *text, size_t room) {
    const int kept[] = {bazel->reader, bazel->record[0], bazel->witness_input, bazel->witness_reports};
    for (int at = 0; at < 4; at++) fcntl(kept[at], F_SETFD, 0);
    snprintf(text, room, " %.3f %d %d %d %d %d %d %d", bazel->started, bazel->pid, bazel->reader, bazel->record[0],
             bazel->relayed, bazel->witness, bazel->witness_input, bazel->witness_reports);
}

int main(int argc, char **argv) {
    char key[17], numbers[160] = "", option[200];
    char *folder[] = {getcwd(NULL, 0), NULL}, **python = calloc(argc + 3, sizeof *python);
    struct plan plan;
    struct running bazel;
    if (argc < 2 || !python) return 2;
    uint64_t sum = digest(digest(digest(0xcbf29ce484222325 + argc, folder), argv + 1), environ);
    snprintf(key, sizeof key, "%016jx", (uintmax_t)sum);

    bool is_running = load_plan(key, argc, argv, &plan) && start(&plan, &bazel);
    if (is_running && bazel.witness && relay_to_a_quiet_end(&plan, &bazel)) {
        kill(bazel.witness, SIGKILL);
        waitpid(bazel.witness, NULL, 0);
        waitpid(bazel.pid, NULL, 0);
        return 0;
    }
    if (is_running) hand_over(&bazel, numbers, sizeof numbers);

    snprintf(option, sizeof option, "head_start=%s%s", key, numbers);
    memcpy(python, (char *[]){argv[1], "-IS", "-X", option}, 4 * sizeof *python);
    memcpy(python + 4, argv + 2, (argc - 2) * sizeof *python);
    execv(argv[1], python);
    fprintf(stderr, "bazelw: cannot run %s: %m\n", argv[1]);
    return 127; /* The witness then cancels the build. */
}
