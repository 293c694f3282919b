#include "analyze/stacks/waits.h"

#include "base/text.h"
#include "profile/model/library_role.h"

#define CONCURRENT_PACKAGE "java.util.concurrent."

/* What has been seen of one stack so far, from its inner end. */
struct wait_reader {
    struct wait_row row;
    const char *concurrent_method; /* This is the outermost so far of the first run of calls in that package. */
    bool has_left_package;
};

/* A stub, or a function with no symbol, says less than what it calls. */
static bool names_a_call(const struct code *code)
{
    return (code->kind != KIND_RUNTIME || code->flags & (CODE_BYTECODES | CODE_NATIVE_WRAPPER)) &&
           !strstr(code->name, "+0x");
}

static void read_frames(struct wait_reader *reader, const struct code *code, const struct frame *frame)
{
    for (; frame && !reader->row.own; frame = frame->caller) {
        bool is_concurrent = text_starts_with(frame->method, CONCURRENT_PACKAGE);
        reader->has_left_package |= reader->concurrent_method && !is_concurrent;
        if (is_concurrent && !reader->has_left_package && !strstr(frame->method, "LockSupport::"))
            reader->concurrent_method = frame->method;
        if (method_is_programs_own(code, frame->method, frame->file))
            reader->row.own = frame;
        else if (names_a_call(code))
            reader->row.call = frame->method;
    }
}

struct wait_row wait_row_of(struct analysis_cache *cache, const struct call_path *path)
{
    const struct profile *profile = cache->profile;
    const struct frame *innermost =
        analysis_cache_call_frame(cache, &(struct call_site){.code = path->code, .offset = path->offset});
    struct wait_reader reader = {.row.tally = path->tally};
    read_frames(&reader, path->code, innermost);
    struct caller_walk walk = calls_walk(&profile->calls, path);
    for (const struct call_site *site; !reader.row.own && (site = caller_walk_next(&walk));)
        read_frames(&reader, site->code, analysis_cache_call_frame(cache, site));
    struct wait_row row = reader.row;
    const char *end = reader.concurrent_method ? strstr(reader.concurrent_method, "::") : NULL;
    AUTO_FREE char *owner =
        end ? string_format("%.*s", (int)(end - reader.concurrent_method), reader.concurrent_method) : NULL;
    row.lock =
        path->monitor ? profile->monitor_classes.items[path->monitor - 1] : arena_intern(&profile->store->arena, owner);
    /* The JVM's own functions for entering a monitor are no call of the program's. */
    if (!row.own || (path->monitor && row.call && !strchr(row.call, '.')))
        row.call = NULL;
    row.own = row.own ? row.own : innermost;
    return row;
}

static struct frame *lock_frame(struct report *report, struct map *frames, const char *lock, struct frame *inner)
{
    struct frame *frame = map_get_pointer(frames, (uintptr_t)lock, (uintptr_t)inner);
    if (!frame) {
        AUTO_FREE char *name = string_format("[lock %s]", lock);
        frame = arena_zeroed(&report->arena, 1, sizeof *frame);
        *frame =
            (struct frame){.method = arena_intern(&report->profile->store->arena, name), .bci = -1, .caller = inner};
        map_set_pointer(frames, (uintptr_t)lock, (uintptr_t)inner, frame);
    }
    return frame;
}

static int longest_first(const void *left, const void *right)
{
    const struct wait_row *a = left, *b = right;
    ORDER_BY(b->tally.weight, a->tally.weight);
    ORDER_BY(a->order, b->order);
    return 0;
}

void waits_add(struct report *report, struct analysis_cache *cache)
{
    const struct calls *calls = &report->profile->calls;
    AUTO(map_free) struct map numbers = {0};
    AUTO(map_free) struct map lock_frames = {0};
    vector_each (path, &calls->paths) {
        struct wait_row row = wait_row_of(cache, path);
        struct path_blame *blame = report->path_blames ? &report->path_blames[path - calls->paths.items] : NULL;
        if (blame && row.lock)
            blame->frame = lock_frame(report, &lock_frames, row.lock, blame->frame);
        const uint64_t parts[] = {(uintptr_t)row.own->file, row.own->line, (uintptr_t)row.call, (uintptr_t)row.lock};
        uint64_t hash = hash_bytes(parts, sizeof parts), number = map_get(&numbers, hash, (uintptr_t)row.own->method);
        if (number) {
            tally_add(&report->waits.items[number - 1].tally, row.tally);
            continue;
        }
        row.order = report->waits.count;
        vector_push(&report->waits, row);
        map_set(&numbers, hash, (uintptr_t)row.own->method, report->waits.count);
    }
    vector_sort(&report->waits, longest_first);
}
