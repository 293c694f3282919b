#include "capture/process/code_map.h"

#include "base/clock.h"
#include "capture/os/system.h"
#include "recording/inherited_code.h"

enum { FILE_LIMIT = 1024 };

struct process_code *code_map_known_process(const struct code_map *map, uint32_t pid)
{
    return map_get_pointer(&map->processes, pid, 0);
}

static void name_call_target(void *process, uint64_t address, struct buffer *out)
{
    code_map_name(process, address, out);
}

struct process_code *code_map_process(struct code_map *map, uint32_t pid)
{
    struct process_code *process = code_map_known_process(map, pid);
    if (!process) {
        process = memory_zeroed(1, sizeof *process);
        process->map = map;
        process->pid = pid;
        process->jit = (struct jit_code){.writer = map->writer,
                                         .isa = isa_find(isa_host_name()),
                                         .pid = pid,
                                         .namer = {.name = name_call_target, .context = process}};
        map_set_pointer(&map->processes, pid, 0, process);
    }
    return process;
}

/* Leaves out what the process has inherited from an ancestor. */
static struct code_location find_own_code(const struct process_code *process, uint64_t address)
{
    const struct mapped_module *mapped = range_map_at(&process->mappings, address);
    struct code_location location = {.is_mapped = mapped, .blob = jit_code_find(&process->jit, address)};
    if (mapped && mapped->module) {
        location.kind = LOCATION_NATIVE;
        location.module = mapped->module;
        location.is_copy = mapped->is_copy;
        location.file_offset = address - mapped->bias;
    }
    return location;
}

struct code_location code_map_find(const struct process_code *process, enum sample_mode mode, uint64_t address)
{
    if (mode != MODE_USER)
        return (struct code_location){.kind = mode == MODE_KERNEL ? LOCATION_KERNEL : LOCATION_UNKNOWN};
    struct code_location location = find_own_code(process, address);
    if (location.kind == LOCATION_NATIVE)
        return location;
    for (size_t i = 0; i < process->ancestors.count && !location.ancestor_blob; i++) {
        const struct process_code *ancestor = code_map_known_process(process->map, process->ancestors.items[i]);
        location.ancestor_blob = ancestor ? jit_code_find(&ancestor->jit, address) : NULL;
    }
    location.kind =
        location.is_mapped || location.blob || location.ancestor_blob ? LOCATION_GENERATED : LOCATION_UNKNOWN;
    return location;
}

void code_map_name(const struct process_code *process, uint64_t address, struct buffer *out)
{
    struct code_location location = find_own_code(process, address);
    if (location.blob) {
        jit_blob_name(location.blob, address, out);
    } else if (location.kind == LOCATION_NATIVE) {
        AUTO_FREE char *root = process->map->is_past ? NULL : system_process_root(process->pid);
        module_name_offset(location.module, location.file_offset, root ? root : process->map->past_root, out);
    }
}

static void map_module(struct process_code *process, uint64_t start, uint64_t end, struct mapped_module mapped)
{
    /* All anonymous mappings share these, since a JIT may change the protection of its pages without end. */
    static const struct mapped_module own = {.is_inherited = false}, inherited = {.is_inherited = true};
    const struct mapped_module *anonymous = mapped.is_inherited ? &inherited : &own;
    range_map_set(&process->mappings, start, end,
                  mapped.module ? arena_copy(&process->arena, &mapped, sizeof mapped) : (void *)anonymous);
}

void code_map_add_file(struct process_code *process, const struct mapping_event *mapping, struct module *module)
{
    struct mapped_module mapped = {.module = module, .bias = mapping->address - mapping->file_offset};
    vector_each (file, &process->files)
        if (file->module == module) {
            *file = mapped;
            return;
        }
    if (module && process->files.count < FILE_LIMIT)
        vector_push(&process->files, mapped);
}

void code_map_add_mapping(struct process_code *process, const struct mapping_event *mapping, struct module *module)
{
    struct mapped_module mapped = {.module = module, .bias = mapping->address - mapping->file_offset};
    map_module(process, mapping->address, saturating_add(mapping->address, mapping->size), mapped);
    code_map_add_file(process, mapping, module);
}

void code_map_add_copy(struct process_code *process, const struct mapping_event *mapping, struct module *module)
{
    map_module(
        process, mapping->address, mapping->address + mapping->size,
        (struct mapped_module){.module = module, .bias = mapping->address - mapping->file_offset, .is_copy = true});
}

bool code_map_has_mapping(const struct process_code *process, const struct mapping_event *mapping,
                          const struct module *module)
{
    uint64_t end = saturating_add(mapping->address, mapping->size);
    const struct range *range = range_map_first(&process->mappings, mapping->address, end);
    const struct mapped_module *known =
        range && range->start == mapping->address && range->end == end ? range->value : NULL;
    return known && known->module == module && (!module || known->bias == mapping->address - mapping->file_offset);
}

static void join_ancestor(struct process_code *child, struct process_code *ancestor)
{
    if (!ancestor || ancestor == child || child->ancestors.count == INHERITED_CODE_DEPTH)
        return;
    vector_push(&child->ancestors, ancestor->pid);
    ancestor->heirs++;
}

void code_map_fork(struct code_map *map, uint32_t pid, uint32_t parent_pid, uint64_t time)
{
    code_map_remove_process(map, pid);
    struct process_code *parent = code_map_process(map, parent_pid);
    struct process_code *child = code_map_process(map, pid);
    join_ancestor(child, parent);
    vector_each (ancestor_pid, &parent->ancestors)
        join_ancestor(child, code_map_known_process(map, *ancestor_pid));
    parent->jit.inherited_until = time;
    vector_each (file, &parent->files)
        vector_push(&child->files, *file);
    const struct range *range;
    for (uint64_t at = 0; (range = range_map_first(&parent->mappings, at, UINT64_MAX)); at = range->end) {
        struct mapped_module mapped = *(const struct mapped_module *)range->value;
        mapped.is_inherited = true;
        map_module(child, range->start, range->end, mapped);
    }
}

static void leave_ancestors(struct process_code *process)
{
    vector_each (pid, &process->ancestors) {
        struct process_code *ancestor = code_map_known_process(process->map, *pid);
        if (ancestor && ancestor->heirs && --ancestor->heirs == 0)
            ancestor->jit.inherited_until = 0;
    }
    vector_free(&process->ancestors);
}

void code_map_exec(struct process_code *process)
{
    leave_ancestors(process);
    vector_free(&process->files);
    range_map_free(&process->mappings);
    arena_free(&process->arena);
}

static void process_free(struct process_code *process)
{
    if (!process)
        return;
    jit_code_free(&process->jit);
    code_pages_free(&process->generated_pages);
    interpreted_methods_free(&process->java);
    vector_free(&process->ancestors);
    map_free(&process->cells_read_at);
    vector_free(&process->files);
    range_map_free(&process->mappings);
    arena_free(&process->arena);
    free(process);
}

void code_map_remove_process(struct code_map *map, uint32_t pid)
{
    struct process_code *process = code_map_known_process(map, pid);
    if (process)
        leave_ancestors(process);
    process_free(process);
    map_set(&map->processes, pid, 0, 0);
}

void code_map_free(struct code_map *map)
{
    struct process_code *process;
    for (size_t at = 0; (process = map_next_pointer(&map->processes, &at));)
        process_free(process);
    map_free(&map->processes);
}
