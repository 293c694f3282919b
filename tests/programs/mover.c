/* Runs its own code from other memory, or in forked children, as argv[1] says. */
#define _GNU_SOURCE
#include "spin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 64 << 10, ALL = PROT_READ | PROT_WRITE | PROT_EXEC };

typedef unsigned long loop(unsigned long turns);

/* They call nothing and have no data, so they run anywhere. Each has pages to itself. */
#define LOOP(name, shift)                                                                                              \
    __attribute__((noinline, aligned(SIZE), section(".text.loops"))) unsigned long name(unsigned long turns)           \
    {                                                                                                                  \
        unsigned long x = shift;                                                                                       \
        for (unsigned long i = 0; i < turns; i++)                                                                      \
            x = x * 31 + (x >> shift);                                                                                 \
        return x;                                                                                                      \
    }

#ifndef SHIFT
#define SHIFT 7
#endif

LOOP(first, SHIFT)
LOOP(second, 9)
LOOP(last, 11)

static void run(const char *name, void *code)
{
    long long start = thread_cpu_ns();
    while (thread_cpu_ns() - start < 400000000)
        ((loop *)code)(5000000);
    printf("truth %s %lld\n", name, thread_cpu_ns() - start);
    fflush(stdout);
}

static char *anonymous(void *address)
{
    return mmap(address, SIZE, ALL, MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
}

static char *copy(char *to, const void *from, size_t size)
{
    memcpy(to, from, size);
    __builtin___clear_cache(to, to + size);
    return to;
}

static char *describe(const char *name, char *code)
{
    char path[64];
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "a");
    fprintf(map, "%lx 100 %s\n", (unsigned long)code, name);
    fclose(map);
    printf("map %s\n", path);
    fflush(stdout);
    return code;
}

static char *generate(const char *name, loop *from)
{
    return describe(name, copy(anonymous(NULL), from, 256));
}

/* Returns in the child only. */
static void fork_and(int waits)
{
    if (fork() == 0)
        return;
    if (waits)
        wait(NULL);
    exit(0);
}

static void run_in_children(const char *mode)
{
    char *code = generate("from_grandparent", first);
    fork_and(strcmp(mode, "daemon") != 0);
    if (strcmp(mode, "protect") == 0)
        mprotect(code, SIZE, PROT_READ | PROT_EXEC);
    char *more = generate("from_parent", second);
    if (strcmp(mode, "exec") != 0)
        fork_and(1);
    else if (fork())
        execlp("sleep", "sleep", "1", NULL);
    run("from_grandparent", code);
    run("from_parent", more);
}

/* The child runs code of its own where the parent describes other code, before or after the fork. */
static void run_other_code_in_child(const char *mode)
{
    char *code = anonymous(NULL);
    int is_later = strcmp(mode, "other-later") == 0;
    if (!is_later)
        describe("from_parent", copy(code, first, 256));
    if (fork()) {
        if (is_later)
            describe("from_parent", copy(code, first, 256));
        wait(NULL);
    } else if (strcmp(mode, "other-described") == 0) {
        run("from_parent", code);
        run("own", describe("own", copy(code, second, 256)));
    } else {
        run("own", copy(is_later ? code : anonymous(code), second, 256));
    }
}

static void remap_through_unlinked_file(loop *code)
{
    FILE *file = tmpfile();
    fwrite(code, 1, SIZE, file);
    fflush(file);
    mmap(code, SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fileno(file), 0);
    fclose(file);
}

static void run_copy_in_brief_children(void)
{
    char *saved = copy(anonymous(NULL), first, SIZE);
    copy(anonymous(first), saved, SIZE);
    for (int i = 0; i < 100; i++) {
        if (!fork())
            _exit(first(3000000 + i) == 1);
        wait(NULL);
    }
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    if (strcmp(mode, "dump") == 0) {
        fwrite(first, 1, 256, stdout);
    } else if (strcmp(mode, "copy") == 0) {
        run("first", copy(anonymous(NULL) + 64, first, 256));
        run("second", copy(anonymous(NULL), second, 256));
    } else if (strcmp(mode, "overwrite") == 0) {
        char *code = anonymous(NULL);
        run("first", copy(code, first, 256));
        run("second", copy(code, second, 256));
    } else if (strcmp(mode, "in-place") == 0) {
        char *saved = copy(anonymous(NULL), first, SIZE);
        copy(anonymous(first), saved, SIZE);
        run("first", first);
        mremap(copy(anonymous(NULL), second, SIZE), SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, second);
        run("second", second);
    } else if (strcmp(mode, "move") == 0) {
        char *room = mmap(NULL, 2 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        run("first", mremap(first, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, room));
        run("second",
            mremap(copy(anonymous(NULL), second, SIZE), SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, room + SIZE));
    } else if (strcmp(mode, "foreign") == 0) {
        /* Other code takes the place of a function. It comes from standard input. */
        char *code = anonymous(first), foreign[256];
        if (fread(foreign, 1, sizeof foreign, stdin))
            run("foreign", copy(code, foreign, sizeof foreign));
    } else if (strcmp(mode, "unlinked") == 0) {
        remap_through_unlinked_file(first);
        run("first", first);
        remap_through_unlinked_file(second);
        run("second", second);
    } else if (strcmp(mode, "brief") == 0) {
        run_copy_in_brief_children();
    } else if (strncmp(mode, "other-", 6) == 0) {
        run_other_code_in_child(mode);
    } else {
        run_in_children(mode);
    }
    return 0;
}
