#include "collect/ahead/walked_process.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/java/java_heap.h"
#include "capture/process/process_space.h"

#define FIRST_NAP (150 * MICROSECOND)

enum {
    SMALL_CELL = 16,
    LARGE_CELL = 512,
    CELL_LIMIT = 1 << 19,
    MANY_SAMPLES = 300,
    TELLING_HEAT = 64,
    FAR_COOLER = 16
};
enum {
    LATEST_SAMPLE = 0,
    HEAT = 1,
    RECENT_SAMPLES = 500,
    HALF_LIFE_OF_HEAT = 256,
    SAMPLES_FOR_A_CHECK = 8,
    REMEMBERED_CHECKS = 64
};

static void count_in_cell(struct walked_process *process, uint64_t address, uint64_t size)
{
    map_set(&process->sampled, address / size, size, map_get(&process->sampled, address / size, size) + 1);
}

static uint64_t heat_of_cell(const struct walked_process *process, uint64_t cell)
{
    uint64_t halvings =
        process->sample_count / HALF_LIFE_OF_HEAT - map_get(&process->sampled, cell, LATEST_SAMPLE) / HALF_LIFE_OF_HEAT;
    return map_get(&process->sampled, cell, HEAT) >> MIN(halvings, 63);
}

uint64_t walked_process_heat(const struct walked_process *process, uint64_t address)
{
    uint64_t cell = address / LARGE_CELL;
    return heat_of_cell(process, cell - 1) + heat_of_cell(process, cell) + heat_of_cell(process, cell + 1);
}

bool walked_process_is_sampled(const struct walked_process *process, uint64_t address)
{
    uint64_t count = 0;
    for (uint64_t cell = address / LARGE_CELL - 1; cell != address / LARGE_CELL + 2 && count < 2; cell++)
        count += map_get(&process->sampled, cell, LARGE_CELL);
    return count >= 2;
}

void walked_process_add_sample(struct walked_process *process, const struct sample *sample)
{
    process->sampled_at = sample->time;
    if (sample->mode != MODE_USER)
        return;
    if (process->sampled.count > CELL_LIMIT) {
        map_free(&process->sampled);
        process->sample_count = 0;
    }
    if (process->sample_count % SAMPLES_FOR_A_CHECK == 0)
        process->flatness +=
            (!walked_process_is_sampled(process, sample->address) - process->flatness) / (double)REMEMBERED_CHECKS;
    count_in_cell(process, sample->address, SMALL_CELL);
    count_in_cell(process, sample->address, LARGE_CELL);
    uint64_t cell = sample->address / LARGE_CELL;
    process->sample_count++;
    map_set(&process->sampled, cell, HEAT, heat_of_cell(process, cell) + 1);
    map_set(&process->sampled, cell, LATEST_SAMPLE, process->sample_count);
}

static bool is_sampled(void *context, uint64_t address, enum nearness nearness)
{
    const struct walked_process *process = context;
    const struct map *sampled = &process->sampled;
    if (nearness == SAMPLED_LATELY)
        return map_get(sampled, address / LARGE_CELL, LATEST_SAMPLE) >
                   saturating_subtract(process->sample_count, RECENT_SAMPLES) &&
               walked_process_heat(process, address) >= process->heat_at_start / FAR_COOLER;
    if (nearness == SAMPLED_HERE)
        return map_get(sampled, address / SMALL_CELL, SMALL_CELL);
    return walked_process_is_sampled(process, address);
}

static struct process_code *code_of(struct walked_process *process)
{
    return capture_process_code(process->capture, process->memory.pid);
}

bool walked_process_is_in_runtime(struct walked_process *process, uint64_t address)
{
    const struct module *module = code_map_find(code_of(process), MODE_USER, address).module;
    return module && text_ends_with(module->file.path, "/libjvm" HOTASM_LIBRARY_SUFFIX);
}

static enum code_role role_of_stub(const char *name)
{
    if (strstr(name, "UncommonTrap") || strstr(name, "DeoptimizationBlob") || strstr(name, "resolve_") ||
        strstr(name, "wrong_method") || strstr(name, "ic_miss"))
        return ROLE_TRAP;
    return strstr(name, "vtable") || strstr(name, "itable") ? ROLE_DISPATCH : ROLE_STUB;
}

static enum code_role role_in_vdso(struct walked_process *process, uint64_t address)
{
    AUTO(buffer_free) struct buffer name = {0};
    code_map_name(code_of(process), address, &name);
    return text_ends_with(buffer_text(&name), "clock_gettime") ? ROLE_CLOCK : ROLE_SYSTEM_CALL;
}

static enum code_role role_at(void *context, uint64_t address)
{
    struct code_location location = code_map_find(code_of(context), MODE_USER, address);
    if (!location.blob)
        return location.module && text_equal(location.module->file.path, "[vdso]") ? role_in_vdso(context, address)
                                                                                   : ROLE_ORDINARY;
    struct jit_blob_facts blob = jit_blob_facts(location.blob);
    if (blob.unload_time != TIME_NEVER)
        return ROLE_ORDINARY;
    if (blob.layout->kind == LAYOUT_JAVA_METHOD)
        return blob.code->stub_offset && address - blob.code->address >= blob.code->stub_offset ? ROLE_STUB : ROLE_JAVA;
    return code_producer_named(blob.code->producer_name) == PRODUCER_STUB ? role_of_stub(blob.code->name)
                                                                          : ROLE_ORDINARY;
}

static uint64_t class_of(void *context, struct walk_memory *memory, uint64_t object)
{
    const struct java_memory *java = &code_of(context)->java.memory;
    uint8_t header[OBJECT_HEADER_SIZE] = {0};
    size_t size = java->layout.heap.has_compact_headers  ? 8
                  : java->layout.heap.has_narrow_classes ? 12
                                                         : OBJECT_HEADER_SIZE;
    bool is_read = java_heap_is_known(java) && walk_memory_known_bytes(memory, object, size, header) == size;
    return is_read ? java_heap_class_in_header(&java->layout.heap, header) : 0;
}

static uint64_t id_of_name(struct walked_process *process, const char *text)
{
    struct walk_names *names = process->names;
    if (!text || !*text)
        return 0;
    uint64_t hash = hash_bytes(text, strlen(text)), id = map_get(&names->ids, hash, process->memory.pid);
    if (!id) {
        map_set(&names->ids, hash, process->memory.pid, id = ++names->count);
        writer_add(names->writer,
                   &(struct record){.type = RECORD_NAME, .name = {.id = id, .pid = process->memory.pid, .text = text}});
        names->size += strlen(text);
    }
    return id;
}

static uint64_t name_code(void *context, uint64_t address)
{
    AUTO(buffer_free) struct buffer name = {0};
    code_map_name(code_of(context), address, &name);
    return id_of_name(context, buffer_text(&name));
}

static uint64_t name_class(void *context, uint64_t class)
{
    AUTO(arena_free) struct arena arena = {0};
    return id_of_name(context, java_heap_class_name(&code_of(context)->java.memory, class, &arena));
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    return live_memory_read(&((struct walked_process *)context)->memory, address, bytes, size);
}

static const struct thread_registers *caller_of(void *context, const struct snapshot *snapshot, size_t number)
{
    struct walked_process *process = context;
    if (!number) {
        struct process_space own = {
            .process = code_of(process), .convention = process->convention, .time = snapshot->sample.time};
        struct address_space space = process_space_open(&own);
        unwind_registers(&space, snapshot, &process->callers);
    }
    return number < process->callers.count ? &process->callers.items[number] : NULL;
}

static bool is_out_of_time(void *context)
{
    return clock_now() > ((struct walked_process *)context)->deadline;
}

/* The naps grow, since a program that has not moved on is likely to be waiting for a core. */
static bool let_run(void *context)
{
    struct walked_process *process = context;
    if (process->napped >= process->nap_limit)
        return false;
    uint64_t nap = MIN(MAX(process->napped, FIRST_NAP), process->nap_limit - process->napped);
    uint64_t before = clock_now();
    nanosleep(&(struct timespec){.tv_nsec = (long)nap}, NULL);
    uint64_t napped = clock_now() - before;
    process->napped += napped;
    process->deadline += napped;
    return true;
}

struct memory_source walked_process_memory(struct walked_process *process)
{
    return (struct memory_source){.read = read_memory, .context = process};
}

void walked_process_prepare(struct walked_process *process, struct walk_request *request)
{
    if (!process->knowledge) {
        process->knowledge = memory_zeroed(1, sizeof *process->knowledge);
        process->knowledge->cache = (struct block_cache){.translator = translator_find(process->convention->isa),
                                                         .instruction_limit = BLOCK_INSTRUCTION_LIMIT};
    }
    request->knowledge = process->knowledge;
    process->napped = 0;
    request->flatness = process->flatness;
    request->let_run = let_run;
    request->caller = caller_of;
    request->is_out_of_time = is_out_of_time;
    process->heat_at_start = walked_process_heat(process, request->snapshot->sample.address);
    request->has_many_samples = process->sample_count >= MANY_SAMPLES || process->heat_at_start >= TELLING_HEAT;
    request->space = (struct walk_space){.memory = walked_process_memory(process),
                                         .role_at = role_at,
                                         .is_sampled = is_sampled,
                                         .class_of = class_of,
                                         .name_code = name_code,
                                         .name_class = name_class};
}

void walked_process_free(struct walked_process *process)
{
    if (process->knowledge)
        process_knowledge_free(process->knowledge);
    live_memory_rest(&process->memory);
    map_free(&process->sampled);
    vector_free(&process->callers);
    free(process->knowledge);
    free(process);
}
