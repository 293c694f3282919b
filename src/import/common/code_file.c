#include "import/common/code_file.h"

#include "base/text.h"
#include "capture/code/code_bytes.h"

struct imported_process *code_file_bind(struct code_file *file, uint32_t claimed_pid)
{
    struct import *import = file->import;
    if (file->process)
        return file->process;
    file->claimed_pid = file->input->pid ? file->input->pid : claimed_pid;
    struct imported_process *claimed = import_process(import, file->claimed_pid), *busiest = claimed;
    vector_each (process, &import->processes)
        busiest = (*process)->fileless_samples > busiest->fileless_samples ? *process : busiest;
    /* In a container, a runtime knows itself by another pid than the one that the samples have. */
    return file->process = claimed->fileless_addresses.count || file->input->pid ? claimed : busiest;
}

static void name_address(void *context, uint64_t address, struct buffer *out)
{
    const struct code_file *file = context;
    const struct imported_code *code = range_map_at(&file->process->code_by_address, address);
    if (code)
        name_with_offset(out, code->name, address - code->address <= code->entry_offset ? 0 : address - code->address);
    else
        file->import->name_native_address(file->import, file->process->pid, address, out);
}

static bool is_same(const struct imported_code *a, const struct imported_code *b)
{
    return a->address == b->address && a->size == b->size && a->contents == b->contents && text_equal(a->name, b->name);
}

uint64_t code_file_add(struct code_file *file, const struct code_load *load, enum code_timing timing)
{
    struct import *import = file->import;
    struct imported_process *process = code_file_bind(file, 0);
    struct code_record code = load->code;
    const char *name = *code.name ? code.name : "[unnamed]";
    struct imported_code imported = {.input = file->input,
                                     .name = name,
                                     .address = code.address,
                                     .size = code.size,
                                     .entry_offset = code.entry_offset,
                                     .contents = hash_bytes(load->bytes.data, load->bytes.size) + code.compile_id};
    uint64_t end = code.address + code.size;
    bool is_reuse = false;
    const struct range *range;
    for (uint64_t at = code.address; (range = range_map_first(&process->code_by_address, at, end)); at = range->end) {
        const struct imported_code *earlier = range->value;
        bool is_whole = range->start == code.address && range->end == end;
        if ((is_whole && is_same(earlier, &imported)) || (timing == TIMING_FALLBACK && earlier->input != file->input))
            return 0;
        is_reuse |= timing != TIMING_FALLBACK || !text_equal(earlier->name, name);
    }
    imported.name = arena_copy(&import->arena, name, strlen(name) + 1);
    imported.id = code.id = writer_new_code_id(import->writer);
    range_map_set(&process->code_by_address, code.address, end, arena_copy(&import->arena, &imported, sizeof imported));
    file->has_reused_addresses |= is_reuse;
    file->count++;
    import->code_count++;

    code.pid = process->pid;
    code.time = timing >= TIMING_NONE ? process->began : code.time;
    code.flags |= is_reuse && timing != TIMING_EXACT ? CODE_UNTIMED : 0;
    writer_add(import->writer, &(struct record){.type = RECORD_CODE, .code = code});
    if (load->bytes.size)
        code_bytes_store(import->writer, import->architecture ? isa_find(import->architecture) : NULL, &code,
                         load->bytes, (struct address_namer){.name = name_address, .context = file});
    else
        code_bytes_store_missing(import->writer, code.id, file->missing);
    if (load->lines.size)
        writer_add(import->writer,
                   &(struct record){.type = RECORD_CODE_LINES, .code_lines = {.code = code.id, .table = load->lines}});
    return code.id;
}

static bool is_sampled(const struct code_file *file)
{
    const struct map *addresses = &file->process->fileless_addresses;
    for (size_t i = 0; i < addresses->capacity; i++)
        if (addresses->entries[i].value && range_map_at(&file->process->code_by_address, addresses->entries[i].first))
            return true;
    return false;
}

void code_file_finish(const struct code_file *file)
{
    if (!file->count || file->input->pid || !writer_sample_count(file->import->writer))
        return;
    uint32_t pid = file->process->pid;
    if (!is_sampled(file))
        import_diagnose(file->import, DIAGNOSTIC_UNRELATED_FILE,
                        "No sample lies in the code that %s describes. Addresses change from run to run, so check "
                        "that it is from the same run as the samples.",
                        file->input->name);
    else if (pid != PID_UNKNOWN && file->claimed_pid && file->claimed_pid != pid)
        import_diagnose(file->import, DIAGNOSTIC_UNRELATED_FILE,
                        "%s is of process %u, which has no samples, so its code was put in process %u. That is right "
                        "for a process in a container, and wrong for a file from another run.",
                        file->input->name, file->claimed_pid, pid);
}
