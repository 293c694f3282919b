#include "capture/process/process_space.h"

#include "base/clock.h"
#include "capture/os/system.h"

/* Generated code comes and goes, so a copy of a page is taken again after this long. */
#define PAGE_LIFE (10 * MILLISECOND)

enum { SEARCH_STEP_LIMIT = 4000 };

/* Memory that a runtime has freed holds other code by now, or none. */
static struct code_location locate(const struct process_space *space, uint64_t address)
{
    struct code_location location = code_map_find(space->process, MODE_USER, address);
    if (location.kind == LOCATION_UNKNOWN && space->add_mapping && !space->process->map->is_past) {
        system_visit_shared_code(space->process->pid, space->time - 1, address, space->add_mapping, space->context);
        location = code_map_find(space->process, MODE_USER, address);
    }
    if (!location.blob)
        location.blob = location.ancestor_blob;
    if (location.blob && jit_blob_facts(location.blob).unload_time < space->time)
        location.blob = NULL;
    return location;
}

static bool has_symbols(const struct process_space *space, struct code_location location)
{
    if (location.module->symbols.are_loaded)
        return true;
    const struct code_map *map = space->process->map;
    AUTO_FREE char *root = map->is_past ? NULL : system_process_root(space->process->pid);
    return module_segment_at(location.module, location.file_offset, root ? root : map->past_root);
}

static struct frame_layout layout_at(void *context, uint64_t address)
{
    struct process_space *space = context;
    struct code_location location = locate(space, address);
    struct module *module = location.module;
    if (location.kind == LOCATION_NATIVE)
        return (struct frame_layout){.kind = LAYOUT_NATIVE,
                                     .rule =
                                         has_symbols(space, location)
                                             ? module_frames_rule(&module->frames, &module->file, location.file_offset)
                                             : NULL};
    /* A thread's first frame may return to 0. */
    space->has_met_unknown |= location.kind == LOCATION_UNKNOWN && address + 1 > CODE_PAGE_SIZE;
    if (location.kind != LOCATION_GENERATED)
        return (struct frame_layout){.kind = LAYOUT_NO_CODE};
    if (!location.blob) {
        space->has_met_undescribed = true;
        return (struct frame_layout){.kind = space->process->java.writer ? LAYOUT_JAVA_STUB : LAYOUT_GENERATED};
    }
    struct frame_layout layout = *jit_blob_facts(location.blob).layout;
    if (layout.kind == LAYOUT_RETURN_BARRIER)
        layout.frame_size = space->process->jit.mounting_frame_size;
    return layout;
}

/* Once the process is gone, the last copy has to do. */
static const struct code_page *generated_page(const struct process_space *space, uint64_t address)
{
    struct code_page *page = code_pages_find(&space->process->generated_pages, address);
    if (space->process->map->is_past || (page->read_at && space->time < page->read_at + PAGE_LIFE))
        return page;
    uint8_t now[sizeof page->bytes];
    size_t size = sizeof now;
    page->read_at = space->time;
    while (size >= CODE_PAGE_SIZE &&
           !system_read_memory(space->process->pid, address / CODE_PAGE_SIZE * CODE_PAGE_SIZE, now, size))
        size -= CODE_PAGE_OVERLAP;
    if (size >= CODE_PAGE_SIZE && (size != page->size || memcmp(now, page->bytes, size) != 0)) {
        memcpy(page->bytes, now, page->size = size);
        page->version++;
    }
    return page;
}

static bool has_own_bytes(struct code_location location)
{
    return location.blob && jit_blob_facts(location.blob).bytes;
}

static struct bytes code_at(void *context, uint64_t address)
{
    const struct process_space *space = context;
    struct code_location location = locate(space, address);
    if (location.kind == LOCATION_NATIVE)
        return location.module->problem
                   ? (struct bytes){0}
                   : module_frames_code(&location.module->frames, &location.module->file, location.file_offset);
    if (!has_own_bytes(location))
        return location.kind == LOCATION_GENERATED ? code_page_bytes(generated_page(space, address), address)
                                                   : (struct bytes){0};
    struct jit_blob_facts blob = jit_blob_facts(location.blob);
    uint64_t offset = address - blob.code->address;
    return (struct bytes){.data = blob.bytes + offset, .size = blob.code->size - offset};
}

static struct frame_shape shape_at(void *context, uint64_t address)
{
    const struct process_space *space = context;
    struct code_location location = locate(space, address);
    struct shape_search search = {.convention = space->convention,
                                  .reader = {.at = code_at, .context = context},
                                  .step_limit = SEARCH_STEP_LIMIT};
    if (location.kind == LOCATION_NATIVE)
        return code_pages_shape(&location.module->frames.code, &search, address, location.file_offset, 0);
    uint64_t version =
        has_own_bytes(location) ? jit_blob_facts(location.blob).code->time : generated_page(space, address)->version;
    return code_pages_shape(&space->process->generated_pages, &search, address, address, version);
}

static uint64_t function_at(void *context, uint64_t address)
{
    struct code_location location = locate(context, address);
    const struct segment *segment = location.kind == LOCATION_NATIVE && has_symbols(context, location)
                                        ? module_segment_at(location.module, location.file_offset, NULL)
                                        : NULL;
    if (!segment)
        return 0;
    uint64_t in_file = location.file_offset - segment->file_offset + segment->address;
    return address - (in_file - module_symbols_function_at(&location.module->symbols, segment, in_file).start);
}

static struct bytecode_range bytecodes_of(void *context, uint64_t method)
{
    const struct process_space *space = context;
    struct interpreted_methods *methods = &space->process->java;
    return methods->writer ? interpreted_methods_find(methods, method, space->time) : (struct bytecode_range){0};
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    return system_read_memory(((const struct process_space *)context)->process->pid, address, bytes, size);
}

struct address_space process_space_open(struct process_space *space)
{
    code_pages_trim(&space->process->generated_pages);
    return (struct address_space){.context = space,
                                  .convention = space->convention,
                                  .layout_at = layout_at,
                                  .code_at = code_at,
                                  .shape_at = shape_at,
                                  .function_at = function_at,
                                  .bytecodes_of = bytecodes_of,
                                  .read = space->process->map->is_past ? NULL : read_memory};
}
