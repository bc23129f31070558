/* Reads the plan that ../plan.py left, if it still holds. */
#include "launcher.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_PLAN = 1 << 20 };

/* It names a program to run, so it must be the user's own. The result ends with an empty field. */
static char *read_file(const char *key, size_t *size) {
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

bool load_plan(const char *key, int argc, char **argv, struct plan *plan) {
    size_t size, words = 0, worries = 0, variables;
    char *field = read_file(key, &size);
    *plan = (struct plan){0};
    if (!field || !(plan->words = calloc(size, sizeof(char *))) || !(plan->worries = calloc(size, sizeof(char *))) ||
        !(plan->variables = given_variables(size, &variables)))
        return false;
    for (field += strlen(key) + 1;;) {
        char *value = field + 1, kind = *field;
        field += strlen(field) + 1;
        switch (kind) {
        case 'f':
            if (!is_unchanged(value)) return false;
            break;
        case 'w':
            plan->words[words++] = value;
            break;
        case 'a':
            if (atoi(value) < 1 || atoi(value) > argc) return false;
            plan->words[words++] = argv[argc - atoi(value)];
            break;
        case 'v':
            if (!(plan->variables[variables++] = with_our_pid(value))) return false;
            break;
        case 'o':
            plan->worries[worries++] = value;
            break;
        case 's':
            plan->witness = value;
            break;
        default:
            return kind == '.' && words && plan->witness;
        }
    }
}
