#include "jvm/stubs.h"

#include "common/spool_writer.h"
#include "jvm/code_cache.h"
#include "jvm/losses.h"

#include <pthread.h>

/* A stub is reported by the thread that made it, but another thread may call it first. */
#define STUB_LATENESS 100000000U

struct extent {
    uintptr_t start, end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct scratch sent; /* This holds struct extents that do not overlap, in order of address. */

static size_t first_ending_after(uintptr_t address)
{
    const struct extent *extents = (const struct extent *)sent.data;
    size_t low = 0, high = sent.size / sizeof *extents;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (extents[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Records the extent as sent. Returns false if it is a replay that would hide a stub that was sent before. */
static bool claim(struct extent extent, bool is_replay)
{
    pthread_mutex_lock(&lock);
    size_t count = sent.size / sizeof extent, first = first_ending_after(extent.start), last = first;
    while (last < count && ((const struct extent *)sent.data)[last].start < extent.end)
        last++;
    bool claimed = !is_replay || first == last;
    if (claimed)
        scratch_add(&sent, &extent, sizeof extent);
    if (claimed && !sent.failed) {
        struct extent *extents = (struct extent *)sent.data;
        memmove(extents + first + 1, extents + last, (count - last) * sizeof extent);
        extents[first] = extent;
        sent.size = (first + 1 + count - last) * sizeof extent;
    }
    pthread_mutex_unlock(&lock);
    return claimed;
}

static void send(const char *name, enum code_producer producer, const void *code, size_t size, uint64_t lateness)
{
    struct scratch body = {0};
    struct spool_load load = {
        .address = (uintptr_t)code, .size = size, .lateness = lateness, .frame = code_cache_stub_frame(code)};
    spool_begin_load(&body, &load, name, "", producer);
    spool_send(SPOOL_LOAD, spool_now(), &body);
}

static void send_codelet(const char *name, const void *code, size_t size)
{
    send(name, PRODUCER_INTERPRETER, code, size, UINT64_MAX);
}

/* Compilers assemble in these and then free them. Nothing runs there, and compiled methods take their place. */
static bool is_work_area(const char *name)
{
    static const char *const marks[] = {"temporary", "scratch", "Compile::", "Temp", "C1 compiler", "compilation"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strstr(name, marks[i]))
            return true;
    return false;
}

void stubs_send(const char *name, const void *code, size_t size, bool is_replay)
{
    if (!name || !size || is_work_area(name) ||
        !claim((struct extent){.start = (uintptr_t)code, .end = (uintptr_t)code + size}, is_replay))
        return;
    if (strcmp(name, "Interpreter") != 0) {
        send(name, PRODUCER_STUB, code, size, is_replay ? UINT64_MAX : STUB_LATENESS);
    } else if (!code_cache_visit_interpreter(send_codelet)) {
        send_codelet(name, code, size);
        losses_report(LOSS_OF_CODELETS);
    }
}

static void send_first_codelet(const char *name, const void *code, size_t size)
{
    if (claim((struct extent){.start = (uintptr_t)code, .end = (uintptr_t)code + size}, true))
        send_codelet(name, code, size);
}

void stubs_send_interpreter(void)
{
    spool_begin_batch();
    code_cache_visit_interpreter(send_first_codelet);
    spool_end_batch();
}

void stubs_forget(void)
{
    pthread_mutex_lock(&lock);
    scratch_free(&sent);
    pthread_mutex_unlock(&lock);
}
