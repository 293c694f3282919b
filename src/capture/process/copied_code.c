#include "capture/process/copied_code.h"

#include "base/clock.h"
#include "capture/os/system.h"
#include "recording/copy_mapping.h"

#define CHECK_INTERVAL (10 * MILLISECOND)

/* Shorter functions are alike by chance. So are short runs of bytes beyond a function's ends. */
enum { NEEDLE_SIZE = 8, SMALLEST_FUNCTION = 16, PAGE = 4096, CHUNK_SIZE = 16 * PAGE };

/* Most code without a description is a JIT's, where a search is in vain, so it must stay cheap. */
enum { SEARCHED_SIZE_LIMIT = 8 << 20, CANDIDATE_LIMIT = 256, SEARCH_BACKOFF = 4 };

/* The addresses from `start` to `end` hold the same bytes as a part of a module's code. */
struct copy {
    struct module *module;
    uint64_t start, end, bias;
};

static bool has_same_bytes(uint32_t pid, const struct copy *copy, uint64_t start, uint64_t end)
{
    const struct native_file *file = copy->module->file.native;
    const struct segment *segment = native_file_segment_at_offset(file, start - copy->bias);
    AUTO(buffer_free) struct buffer original = {0};
    AUTO_FREE uint8_t *now = memory_resize(NULL, end - start, 1);
    return segment && segment->is_code &&
           file->format->read(file, start - copy->bias - segment->file_offset + segment->address, end - start,
                              &original) &&
           system_read_memory(pid, start, now, end - start) && memcmp(now, original.data, end - start) == 0;
}

/* Sets the copy's bounds, if the whole function that would lie at `address` is there. */
static bool holds_function(uint32_t pid, struct copy *copy, uint64_t address)
{
    uint64_t offset = address - copy->bias;
    AUTO_FREE char *root = system_process_root(pid);
    const struct segment *segment = module_segment_at(copy->module, offset, root);
    if (!segment || !module_file_open(&copy->module->file))
        return false;
    uint64_t in_file = offset - segment->file_offset + segment->address;
    struct symbol function = module_symbols_function_at(&copy->module->symbols, segment, in_file);
    copy->start = address - (in_file - function.start);
    copy->end = address + (function.end - in_file);
    return function.end - function.start >= SMALLEST_FUNCTION && has_same_bytes(pid, copy, copy->start, copy->end);
}

static void grow_by_steps(uint32_t pid, struct copy *copy, struct range memory, uint64_t step)
{
    while (copy->start - memory.start >= step && has_same_bytes(pid, copy, copy->start - step, copy->start))
        copy->start -= step;
    while (memory.end - copy->end >= step && has_same_bytes(pid, copy, copy->end, copy->end + step))
        copy->end += step;
}

/* A copy of many functions is taken in at once, since the process may be gone before the others are sampled. */
static void grow(const struct process_code *process, uint32_t pid, struct copy *copy, uint64_t address)
{
    const struct range *memory = range_map_first(&process->mappings, address, address + 1);
    if (!memory || copy->start < memory->start || copy->end > memory->end)
        return;
    grow_by_steps(pid, copy, *memory, CHUNK_SIZE);
    grow_by_steps(pid, copy, *memory, PAGE);
}

static bool find_at_its_own_address(const struct process_code *process, uint32_t pid, uint64_t address,
                                    struct copy *copy)
{
    vector_each (mapped, &process->files) {
        const struct native_file *file = mapped->module->file.native;
        *copy = (struct copy){.module = mapped->module, .bias = mapped->bias};
        if (file && native_file_segment_at_offset(file, address - mapped->bias) && holds_function(pid, copy, address))
            return true;
    }
    return false;
}

struct search {
    uint32_t pid;
    uint64_t address;
    struct copy found;
    unsigned matches, candidates;
};

/* The bytes at `from` are looked for. They are near the sample, but may reach past an end of its function. */
static void search_in_code(struct search *search, struct module *module, const struct segment *segment,
                           struct bytes code, uint64_t from)
{
    uint8_t needle[NEEDLE_SIZE];
    if (!system_read_memory(search->pid, from, needle, sizeof needle))
        return;
    const uint8_t *end = code.data + code.size;
    for (const uint8_t *at = code.data;
         search->candidates < CANDIDATE_LIMIT && (at = memmem(at, (size_t)(end - at), needle, sizeof needle)); at++) {
        struct copy copy = {.module = module, .bias = from - (segment->file_offset + (uint64_t)(at - code.data))};
        bool is_known = module == search->found.module && copy.bias == search->found.bias;
        search->candidates++;
        if (!is_known && holds_function(search->pid, &copy, search->address)) {
            search->found = copy;
            search->matches++;
        }
    }
}

static void search_in_module(struct search *search, struct module *module)
{
    if (module->problem || !module_file_open(&module->file))
        return;
    const struct native_file *file = module->file.native;
    vector_each (segment, &file->segments) {
        AUTO(buffer_free) struct buffer code = {0};
        if (!segment->is_code || segment->size > SEARCHED_SIZE_LIMIT ||
            !file->format->read(file, segment->address, segment->size, &code) || !code.size)
            continue;
        search_in_code(search, module, segment, buffer_bytes(&code), search->address);
        search_in_code(search, module, segment, buffer_bytes(&code), search->address + 1 - NEEDLE_SIZE);
    }
}

/* Of two functions with the same bytes, either may be the original, so neither gives its name. */
static bool find_by_its_bytes(const struct process_code *process, uint64_t address, struct copy *copy)
{
    struct search search = {.pid = process->pid, .address = address};
    vector_each (mapped, &process->files)
        search_in_module(&search, mapped->module);
    *copy = search.found;
    return search.matches == 1 && search.candidates < CANDIDATE_LIMIT;
}

static bool is_due_for_search(struct process_code *process)
{
    uint64_t count = ++process->undescribed_samples;
    while (count % SEARCH_BACKOFF == 0)
        count /= SEARCH_BACKOFF;
    return count == 1;
}

static void record(struct process_code *process, const struct copy *copy, uint64_t time)
{
    const struct mapping_event mapping = {
        .address = copy->start, .size = copy->end - copy->start, .file_offset = copy->start - copy->bias};
    code_map_add_copy(process, &mapping, copy->module);
    writer_add(process->map->writer,
               &(struct record){.type = RECORD_MAPPING,
                                .mapping = {.time = time,
                                            .pid = process->pid,
                                            .address = mapping.address,
                                            .size = mapping.size,
                                            .file_offset = mapping.file_offset,
                                            .module = copy->module ? copy->module->id : MODULE_NONE,
                                            .path = COPY_MAPPING_PATH}});
}

/* A child that has ended had the same bytes as its ancestors, in memory that it has not mapped for itself. */
static uint32_t readable_holder(const struct process_code *process, uint64_t address)
{
    const struct mapped_module *mapped = range_map_at(&process->mappings, address);
    uint8_t byte;
    if (mapped && mapped->is_inherited && !system_read_memory(process->pid, address, &byte, 1))
        vector_each (ancestor, &process->ancestors)
            if (system_read_memory(*ancestor, address, &byte, 1))
                return *ancestor;
    return process->pid;
}

/*
 * Only the process's own memory is searched for code from another address, since an ancestor may have put that there
 * after the fork. A runtime that describes its code is only late with this piece.
 */
static bool find(struct process_code *process, const struct sample *sample, bool may_have_moved)
{
    if (!is_due_for_search(process))
        return false;
    struct copy copy;
    uint32_t holder = readable_holder(process, sample->address);
    if (!find_at_its_own_address(process, holder, sample->address, &copy) &&
        !(may_have_moved && !process->jit.blobs.root && find_by_its_bytes(process, sample->address, &copy)))
        return false;
    grow(process, holder, &copy, sample->address);
    record(process, &copy, sample->time - 1);
    process->undescribed_samples = 0;
    return true;
}

static bool was_overwritten(struct process_code *process, struct code_location location, const struct sample *sample)
{
    if (sample->time < process->copy_checked_at + CHECK_INTERVAL)
        return false;
    process->copy_checked_at = sample->time;
    struct copy copy = {.module = location.module, .bias = sample->address - location.file_offset};
    uint8_t byte;
    /* Nothing can be read from a process that has ended, which is no sign of a change. */
    return !holds_function(process->pid, &copy, sample->address) && copy.end - copy.start >= SMALLEST_FUNCTION &&
           system_read_memory(process->pid, sample->address, &byte, 1);
}

bool copied_code_update(struct process_code *process, struct code_location location, const struct sample *sample)
{
    /* Text may also be remapped through a file that is unlinked at once, which only root can still open. */
    if (location.kind == LOCATION_NATIVE && !location.module->has_file)
        return find(process, sample, false);
    if (!location.is_copy)
        return location.kind == LOCATION_GENERATED && !location.blob && !location.ancestor_blob &&
               find(process, sample, true);
    if (location.blob || !was_overwritten(process, location, sample))
        return false;
    const struct range *range = range_map_first(&process->mappings, sample->address, sample->address + 1);
    record(process, &(struct copy){.start = range->start, .end = range->end, .bias = range->start}, sample->time - 2);
    writer_add_diagnostic(
        process->map->writer, DIAGNOSTIC_AMBIGUOUS_CODE,
        "The program copied native code into memory of its own, and later put other code there. hotasm sees such a "
        "change up to 50 ms early or late, so samples near it may have the other code's name. A jitdump gives exact "
        "times.");
    process->undescribed_samples = 0;
    find(process, sample, true);
    return true;
}

/* Records the pages of a module's former place that still hold its code. */
static void record_same_pages(struct process_code *process, struct copy place, uint64_t time)
{
    if (place.module->problem || !module_file_open(&place.module->file))
        return;
    vector_each (segment, &place.module->file.native->segments) {
        uint64_t start = place.bias + segment->file_offset, end = MIN(place.end, start + segment->size);
        for (uint64_t at = MAX(place.start, start); segment->is_code && at < end;) {
            struct copy copy = {.module = place.module, .start = at, .end = at, .bias = place.bias};
            while (copy.end < end && has_same_bytes(process->pid, &copy, copy.end, MIN(end, copy.end + PAGE)))
                copy.end = MIN(end, copy.end + PAGE);
            if (copy.end - copy.start >= SMALLEST_FUNCTION)
                record(process, &copy, time);
            at = copy.end + PAGE;
        }
    }
}

void copied_code_add_mapping(struct process_code *process, const struct mapping_event *mapping, struct module *module)
{
    AUTO(vector_free) VECTOR(struct copy) places = {0};
    uint64_t end = saturating_add(mapping->address, mapping->size);
    const struct range *range;
    for (uint64_t at = mapping->address;
         (!module || !module->has_file) && (range = range_map_first(&process->mappings, at, end)); at = range->end) {
        const struct mapped_module *mapped = range->value;
        if (mapped->module)
            vector_push(&places, {.module = mapped->module,
                                  .start = MAX(range->start, mapping->address),
                                  .end = MIN(range->end, end),
                                  .bias = mapped->bias});
    }
    code_map_add_mapping(process, mapping, module);
    uint8_t byte;
    vector_each (place, &places)
        if (system_read_memory(process->pid, place->start, &byte, 1))
            record_same_pages(process, *place, mapping->time - mapping->lateness + 1);
}
