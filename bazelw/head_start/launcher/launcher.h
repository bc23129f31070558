#define _GNU_SOURCE
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* Each list ends with NULL. ../plan.py says what they hold. */
struct plan {
    char **words, **variables, **worries, *witness;
};

/* A Bazel that has been started. Of its output, `record` holds what was read, and `relayed` bytes went on. */
struct running {
    double started;
    pid_t pid, witness;
    int reader, witness_input, witness_reports, record[2], relayed;
    sigset_t blocked;
};

bool load_plan(const char *key, int argc, char **argv, struct plan *plan);
bool start(const struct plan *plan, struct running *bazel);
bool relay_to_a_quiet_end(const struct plan *plan, struct running *bazel);
double now(void);
