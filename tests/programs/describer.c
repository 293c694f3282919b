/*
 * An x86-64 JIT that describes its code in each of the ways that runtimes do, and in some that they should not.
 * Usage: describer MODE. It runs "code_1" to "code_3", each of which multiplies by its own number.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FUNCTIONS = 3, RUN_NANOSECONDS = 250000000, SPACING = 64 };

static const char *mode;
static uint8_t body[] = {0x69, 0xc0, 0, 0, 0, 0, 0xff, 0xcf, 0x75, 0xf6, 0xc3};
static char path[64];

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static uint64_t now(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return (uint64_t)t.tv_sec * 1000000000u + (uint64_t)t.tv_nsec;
}

static void run(uint8_t *code, int n)
{
    uint64_t start = now(CLOCK_THREAD_CPUTIME_ID), spent = 0;
    for (; spent < RUN_NANOSECONDS; spent = now(CLOCK_THREAD_CPUTIME_ID) - start)
        ((void (*)(int))code)(100000);
    printf("truth code_%d %llu\n", n, (unsigned long long)spent);
}

static void generate(uint8_t *code, int n)
{
    memcpy(body + 2, &n, sizeof n);
    memcpy(code, body, sizeof body);
}

static void with_perf_map(uint8_t *memory)
{
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    char target[4096];
    FILE *map = fopen(is("map-link") ? "elsewhere.map" : path, "w");
    if (!map || (is("map-link") && symlink(realpath("elsewhere.map", target), path)))
        exit(1);
    if (is("map-of-another-user") && fchown(fileno(map), 12345, 12345))
        exit(1);
    for (int n = 1; n <= FUNCTIONS; n++) {
        uint8_t *code = memory + (is("map-reused") ? 0 : n * SPACING);
        generate(code, n);
        fprintf(map, "%s%p %zx code_%d\n", is("map-bad-line") && n == 2 ? "no line of a map\n" : "", (void *)code,
                sizeof body, n);
        if (!is("map-buffered"))
            fflush(map);
        run(code, n);
    }
    fclose(map);
}

static void add_record(FILE *dump, uint32_t type, const uint64_t *fields, size_t count, size_t more)
{
    uint64_t prefix[] = {type | (16 + 8 * count + more) << 32,
                         now(is("dump-realtime") ? CLOCK_REALTIME : CLOCK_MONOTONIC)};
    fwrite(prefix, sizeof prefix, 1, dump);
    fwrite(fields, 8, count, dump);
}

static void add_load(FILE *dump, uint8_t *code, int n)
{
    char name[] = {'c', 'o', 'd', 'e', '_', (char)('0' + n), 0};
    uint64_t fields[] = {(uint64_t)getpid(), (uintptr_t)code, (uintptr_t)code, sizeof body, (uint64_t)n};
    add_record(dump, 0, fields, 5, sizeof name + sizeof body);
    if (is("dump-torn") && n == FUNCTIONS)
        return;
    fwrite(name, sizeof name, 1, dump);
    fwrite(code, sizeof body, 1, dump);
}

static void with_jitdump(uint8_t *memory)
{
    snprintf(path, sizeof path, "%sjit-%d.dump", is("dump-unmapped") ? "/tmp/" : "", getpid());
    FILE *dump = fopen(path, "w+");
    uint32_t header[10] = {0x4A695444, 1, sizeof header, 62, 0, (uint32_t)getpid()};
    if (!dump || !fwrite(header, sizeof header, 1, dump) || (is("dump-deleted") && unlink(path)) ||
        (!is("dump-unmapped") && mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED))
        exit(1);
    int reuses = is("dump-buffered") || is("dump-forked");
    for (int n = 1; n <= FUNCTIONS; n++) {
        uint8_t *code = memory + (reuses ? 0 : n * SPACING), *moved = code + 1024;
        fflush(stdout);
        if (is("dump-forked") && n < FUNCTIONS && fork())
            continue;
        generate(code, n);
        if (is("dump-corrupt") && n == FUNCTIONS)
            fputs("this is not a record", dump);
        add_load(dump, code, n);
        if (is("dump-moved")) {
            uint64_t fields[] = {(uint64_t)getpid(), 0, (uintptr_t)code, (uintptr_t)moved, sizeof body, (uint64_t)n};
            code = memcpy(moved, code, sizeof body);
            add_record(dump, 1, fields, 6, 0);
        }
        if (!is("dump-buffered"))
            fflush(dump);
        run(code, n);
        if (is("dump-forked") && n < FUNCTIONS)
            exit(0);
    }
    while (wait(NULL) > 0) {
    }
}

int main(int argc, char **argv)
{
    mode = argc > 1 ? argv[1] : "map";
    uint8_t *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 1;
    (strncmp(mode, "map", 3) == 0 ? with_perf_map : with_jitdump)(memory);
    printf("file %s\n", path);
    return 0;
}
