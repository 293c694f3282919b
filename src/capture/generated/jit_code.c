#include "capture/generated/jit_code.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/generated/hotspot_frames.h"
#include "capture/os/system.h"
#include "recording/code_producer.h"
#include "recording/tier_layout.h"

/*
 * The time of the last sample is kept for each cell of addresses. It is also kept for each larger block, which rules
 * out most new code in a few steps.
 */
enum { CELL_SIZE = 64, BLOCK_SIZE = 2048 };

enum { REREAD_FACTOR = 8, REREAD_INTERVAL_LIMIT = 2048, ENTRY_PATCH_SIZE = 5 };

/* This is several times the largest code cache with its lines, so only a program that lies gets there. */
#define HELD_LIMIT (UINT64_C(2) << 30)

struct jit_blob {
    size_t storage_size;
    struct code_record code; /* Its id is 0 until it is stored. */
    uint64_t unload_time;
    uint64_t samples, reread_at;
    bool gets_patched;
    struct frame_layout layout;
    struct bytes lines;
    uint8_t *bytes; /* This is NULL if the runtime gave no bytes. */
    uint8_t storage[];
};

static void *append_copy(uint8_t **next, const void *from, size_t size)
{
    *next += size;
    return size ? memcpy(*next - size, from, size) : NULL;
}

static struct jit_blob *blob_new(const struct code_load *load)
{
    const char *const texts[] = {load->code.name, load->code.signature, load->code.producer_name};
    size_t size = sizeof(struct jit_blob) + load->bytes.size + load->lines.size;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        size += strlen(texts[i]) + 1;
    struct jit_blob *blob = memory_resize(NULL, size, 1);
    *blob = (struct jit_blob){.storage_size = size,
                              .code = load->code,
                              .unload_time = TIME_NEVER,
                              .reread_at = REREAD_FACTOR,
                              .layout = hotspot_layout_of(load)};
    uint8_t *next = blob->storage;
    blob->bytes = append_copy(&next, load->bytes.data, load->bytes.size);
    blob->lines =
        (struct bytes){.data = append_copy(&next, load->lines.data, load->lines.size), .size = load->lines.size};
    const char **copies[] = {&blob->code.name, &blob->code.signature, &blob->code.producer_name};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *copies[i] = append_copy(&next, texts[i], strlen(texts[i]) + 1);
    return blob;
}

struct jit_blob *jit_code_find(const struct jit_code *jit, uint64_t address)
{
    /* The bounds rule out native code at once, and most of what a scan for call targets offers. */
    return address >= jit->lowest && address < jit->highest ? range_map_at(&jit->blobs, address) : NULL;
}

struct jit_blob_facts jit_blob_facts(const struct jit_blob *blob)
{
    return (struct jit_blob_facts){
        .code = &blob->code, .layout = &blob->layout, .bytes = blob->bytes, .unload_time = blob->unload_time};
}

void jit_blob_name(const struct jit_blob *blob, uint64_t address, struct buffer *out)
{
    uint64_t offset = address - blob->code.address;
    if (blob->unload_time == TIME_NEVER)
        name_with_offset(out, blob->code.name, offset <= blob->code.entry_offset ? 0 : offset);
}

/*
 * Returns true if the process has the same code there as before but for some patches, which the blob then takes over.
 */
static bool reread(const struct jit_code *jit, struct jit_blob *blob)
{
    size_t size = blob->code.size, entry = blob->code.entry_offset, changed = 0;
    if (!blob->gets_patched || blob->unload_time != TIME_NEVER)
        return false;
    AUTO_FREE uint8_t *now = memory_resize(NULL, size, 1);
    if (!system_read_memory(jit->pid, blob->code.address, now, size))
        return false;
    /* A runtime retires code by overwriting its entry. That is not the code that was sampled. */
    if (entry < size && memcmp(now + entry, blob->bytes + entry, MIN(size - entry, ENTRY_PATCH_SIZE)) != 0)
        return false;
    if (memcmp(now, blob->bytes, size) == 0)
        return false;
    for (size_t i = 0; i < size; i++)
        changed += now[i] != blob->bytes[i];
    if (changed > size / 4)
        return false;
    memcpy(blob->bytes, now, size);
    return true;
}

static void store_bytes(struct jit_code *jit, const struct jit_blob *blob)
{
    code_bytes_store(jit->writer, jit->isa, &blob->code, (struct bytes){.data = blob->bytes, .size = blob->code.size},
                     jit->namer);
}

static bool store_bytes_of_heir(struct jit_code *jit, const struct jit_blob *blob)
{
    AUTO_FREE uint8_t *bytes = memory_resize(NULL, blob->code.size, 1);
    if (!jit->sampled_heir || blob->code.flags & CODE_UNTIMED ||
        !system_read_memory(jit->sampled_heir, blob->code.address, bytes, blob->code.size))
        return false;
    code_bytes_store(jit->writer, jit->isa, &blob->code, (struct bytes){.data = bytes, .size = blob->code.size},
                     jit->namer);
    return true;
}

static void store_unload(struct jit_code *jit, const struct jit_blob *blob)
{
    if (blob->code.id && blob->unload_time != TIME_NEVER)
        writer_add(jit->writer, &(struct record){.type = RECORD_UNLOAD,
                                                 .unload = {.code = blob->code.id, .time = blob->unload_time}});
}

/* Code that its runtime is known to patch differs from process to process, and is still the same code. */
static bool is_comparable(const struct jit_blob *blob)
{
    return blob->code.id && blob->bytes && !blob->gets_patched;
}

static void store(struct jit_code *jit, struct jit_blob *blob)
{
    blob->code.id = writer_new_code_id(jit->writer);
    writer_add(jit->writer, &(struct record){.type = RECORD_CODE, .code = blob->code});
    reread(jit, blob);
    if (blob->bytes)
        store_bytes(jit, blob);
    else if (!store_bytes_of_heir(jit, blob))
        code_bytes_store_missing(
            jit->writer, blob->code.id,
            "its runtime gave only its name, and the process had ended, had put other code there "
            "or could not be read when hotasm came for the bytes; have the runtime write a jitdump");
    if (is_comparable(blob))
        heir_code_compare(&jit->heirs, &blob->code, blob->bytes, jit->writer);
    if (blob->lines.size)
        writer_add(jit->writer, &(struct record){.type = RECORD_CODE_LINES,
                                                 .code_lines = {.code = blob->code.id, .table = blob->lines}});
    store_unload(jit, blob);
}

static void mark_unloaded(struct jit_code *jit, struct jit_blob *blob, uint64_t time)
{
    if (blob->unload_time == TIME_NEVER) {
        blob->unload_time = time;
        store_unload(jit, blob);
    }
}

static bool may_have_been_sampled(const struct jit_code *jit, const struct code_record *code)
{
    uint64_t earliest = MAX(saturating_subtract(code->time, code->lateness), 1);
    uint64_t last = code->address + code->size - 1;
    for (uint64_t block = code->address / BLOCK_SIZE; block <= last / BLOCK_SIZE; block++) {
        if (map_get(&jit->last_sampled, block, BLOCK_SIZE) < earliest)
            continue;
        uint64_t from = MAX(code->address, block * BLOCK_SIZE), to = MIN(last, block * BLOCK_SIZE + BLOCK_SIZE - 1);
        for (uint64_t cell = from / CELL_SIZE; cell <= to / CELL_SIZE; cell++)
            if (map_get(&jit->last_sampled, cell, CELL_SIZE) >= earliest)
                return true;
    }
    return false;
}

static bool is_repeat(const struct jit_blob *blob, const struct code_load *load)
{
    return blob->code.address == load->code.address && blob->code.size == load->code.size &&
           blob->unload_time == TIME_NEVER && text_equal(blob->code.name, load->code.name) &&
           (!load->bytes.size || (blob->bytes && memcmp(blob->bytes, load->bytes.data, load->bytes.size) == 0));
}

/* A jitdump or perf map may repeat itself, come after newer code, or say less of what an agent has described. */
static bool adds_nothing(const struct jit_code *jit, const struct code_load *load)
{
    uint64_t end = load->code.address + load->code.size;
    const struct range *range;
    for (uint64_t at = load->code.address; (range = range_map_first(&jit->blobs, at, end)); at = range->end) {
        const struct jit_blob *blob = range->value;
        if (blob->code.time > load->code.time || is_repeat(blob, load) ||
            (blob->gets_patched && blob->unload_time > load->code.time))
            return true;
    }
    return false;
}

void jit_code_load(struct jit_code *jit, const struct code_load *load, bool gets_patched)
{
    if (!gets_patched && code_producer_named(load->code.producer_name) == PRODUCER_JIT && adds_nothing(jit, load))
        return;
    uint64_t start = load->code.address, end = start + load->code.size;
    for (const struct range *old; (old = range_map_first(&jit->blobs, start, end));) {
        struct jit_blob *replaced = old->value;
        if (!replaced->code.id && replaced->code.time < jit->inherited_until)
            store(jit, replaced);
        mark_unloaded(jit, replaced, load->code.time);
        range_map_clear(&jit->blobs, old->start, old->end);
        jit->held -= replaced->storage_size;
        free(replaced);
    }
    if (jit->held > HELD_LIMIT) {
        if (!jit->is_full)
            writer_add_diagnostic(jit->writer, DIAGNOSTIC_UNKNOWN_CODE,
                                  "Process %u described more than 2 GiB of code at once, and the rest has no names. "
                                  "Profile a smaller run.",
                                  jit->pid);
        jit->is_full = true;
        return;
    }
    if (hotspot_code_mounts_threads(load))
        jit->mounting_frame_size = load->frame.size;
    struct jit_blob *blob = blob_new(load);
    jit->held += blob->storage_size;
    blob->code.pid = jit->pid;
    blob->gets_patched = gets_patched && blob->bytes;
    range_map_set(&jit->blobs, start, end, blob);
    jit->lowest = jit->highest ? MIN(jit->lowest, start) : start;
    jit->highest = MAX(jit->highest, end);
    if (may_have_been_sampled(jit, &blob->code))
        store(jit, blob);
}

void jit_code_unload(struct jit_code *jit, uint64_t address, uint64_t time)
{
    struct jit_blob *blob = jit_code_find(jit, address);
    if (blob)
        mark_unloaded(jit, blob, time);
}

bool jit_code_sample(struct jit_code *jit, struct jit_blob *blob, uint64_t address, uint64_t time)
{
    uint64_t latest = saturating_add(time, MICROSECOND);
    map_set(&jit->last_sampled, address / CELL_SIZE, CELL_SIZE, latest);
    if (latest > map_get(&jit->last_sampled, address / BLOCK_SIZE, BLOCK_SIZE))
        map_set(&jit->last_sampled, address / BLOCK_SIZE, BLOCK_SIZE, latest);
    if (!blob)
        return false;
    if (!blob->code.id)
        store(jit, blob);
    if (++blob->samples != blob->reread_at)
        return false;
    blob->reread_at += MIN(blob->reread_at * (REREAD_FACTOR - 1), REREAD_INTERVAL_LIMIT);
    if (reread(jit, blob))
        store_bytes(jit, blob);
    /* Code that gathers a profile is full of its counters' addresses, and is seldom hot for long. */
    bool is_too_early = blob->samples == REREAD_FACTOR && blob->code.tier && !tier_is_final(blob->code.tier);
    return blob->samples <= REREAD_FACTOR * REREAD_FACTOR && !is_too_early && blob->unload_time == TIME_NEVER;
}

void jit_code_add_heir_cell(struct jit_code *jit, const struct heir_cell *cell)
{
    if (!heir_code_add(&jit->heirs, cell))
        return;
    const struct range *range;
    for (uint64_t at = cell->address; (range = range_map_first(&jit->blobs, at, cell->address + HEIR_CELL_SIZE));
         at = range->end) {
        const struct jit_blob *blob = range->value;
        if (is_comparable(blob))
            heir_cell_compare(cell, &blob->code, blob->bytes, jit->writer);
    }
}

void jit_code_free(struct jit_code *jit)
{
    const struct range *range;
    for (uint64_t at = 0; (range = range_map_first(&jit->blobs, at, UINT64_MAX)); at = range->end)
        free(range->value);
    range_map_free(&jit->blobs);
    map_free(&jit->last_sampled);
    heir_code_free(&jit->heirs);
}
