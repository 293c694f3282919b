#include "import/common/named_frames.h"

#include "base/text.h"

/* A frame in generated code, with the name that it gets if no other file describes that code. */
struct fileless_name {
    uint32_t pid;
    uint64_t address;
    const char *symbol;
    bool is_shared; /* Another frame had another name there. */
};

struct named_frames {
    struct named_functions functions;
    VECTOR(struct fileless_name) fileless;
    struct map fileless_numbers, thread_names;
    VECTOR(uint64_t) addresses;
};

static bool is_given(const char *text)
{
    return text && *text;
}

static void keep_fileless_name(struct import *import, uint32_t pid, const struct named_frame *frame)
{
    struct named_frames *frames = import->named_frames;
    const char *symbol = arena_intern(&import->arena, frame->symbol);
    uint64_t number = map_get(&frames->fileless_numbers, pid, frame->address);
    if (number) {
        frames->fileless.items[number - 1].is_shared |= frames->fileless.items[number - 1].symbol != symbol;
        return;
    }
    vector_push(&frames->fileless, {.pid = pid, .address = frame->address, .symbol = symbol});
    map_set(&frames->fileless_numbers, pid, frame->address, frames->fileless.count);
}

static uint64_t locate_frame(struct import *import, uint32_t pid, const struct named_frame *frame, bool is_caller)
{
    bool is_fileless = !frame->is_kernel && (frame->is_generated || !is_given(frame->module));
    if (is_fileless && frame->address && !frame->has_foreign_address &&
        (import->has_code_files || !is_given(frame->symbol))) {
        import_add_fileless_address(import, pid, frame->address, !is_caller);
        if (import->has_code_files)
            keep_fileless_name(import, pid, frame);
        return frame->address;
    }
    if (!is_given(frame->symbol) && (is_fileless || !is_given(frame->module)))
        return frame->address;
    return named_functions_locate(&import->named_frames->functions, import, pid, frame, is_caller);
}

static void name_thread(struct import *import, const struct named_sample *sample)
{
    struct map *names = &import->named_frames->thread_names;
    const char *known = map_get_pointer(names, sample->pid, sample->tid);
    if (!is_given(sample->thread_name) || text_equal(known, sample->thread_name))
        return;
    map_set_pointer(names, sample->pid, sample->tid, arena_intern(&import->arena, sample->thread_name));
    writer_add(import->writer, &(struct record){.type = RECORD_THREAD_NAME,
                                                .thread_name = {.time = known ? sample->time : 0,
                                                                .pid = sample->pid,
                                                                .tid = sample->tid,
                                                                .name = sample->thread_name}});
}

void named_sample_add(struct import *import, const struct named_sample *named)
{
    if (!import->named_frames)
        import->named_frames = memory_zeroed(1, sizeof *import->named_frames);
    struct named_frames *frames = import->named_frames;
    size_t depth = MIN(named->frame_count, STACK_DEPTH_LIMIT), kernel_depth = 0;
    while (kernel_depth < depth && named->frames[kernel_depth].is_kernel)
        kernel_depth++;
    frames->addresses.count = 0;
    for (size_t i = 0; i < depth; i++) {
        struct named_frame frame = named->frames[i];
        frame.is_kernel = i < kernel_depth;
        vector_push(&frames->addresses, locate_frame(import, named->pid, &frame, i > 0));
    }
    struct sample sample = {.time = named->time,
                            .address = depth ? frames->addresses.items[0] : 0,
                            .period = MAX(named->period, 1),
                            .pid = named->pid,
                            .tid = named->tid,
                            .event = named->event,
                            .mode = kernel_depth ? MODE_KERNEL : MODE_USER,
                            .exact = named->exact};
    if (depth > 1) {
        sample.callers = frames->addresses.items + 1;
        sample.caller_count = (uint32_t)depth - 1;
        sample.kernel_caller_count = kernel_depth ? (uint32_t)kernel_depth - 1 : 0;
    }
    name_thread(import, named);
    import_note_sample(import, &sample, MAX(named->count, 1));
    for (uint64_t i = 0; i < MAX(named->count, 1); i++)
        writer_add_sample(import->writer, &sample);
}

static int by_address(const void *left, const void *right)
{
    const struct fileless_name *a = left, *b = right;
    ORDER_BY(a->pid, b->pid);
    ORDER_BY(a->address, b->address);
    return 0;
}

static bool is_undescribed(struct import *import, uint32_t pid, uint64_t first, uint64_t last)
{
    return last < UINT64_MAX && !range_map_first(&import_process(import, pid)->code_by_address, first, last + 1);
}

/* Neighbours with one name, and nothing else between them, are one piece of code. */
static void store_fileless_names(struct import *import)
{
    struct named_frames *frames = import->named_frames;
    vector_sort(&frames->fileless, by_address);
    const struct fileless_name *names = frames->fileless.items;
    for (size_t first = 0, last; first < frames->fileless.count; first = last + 1) {
        const struct fileless_name *name = &names[last = first];
        if (!name->symbol || !is_undescribed(import, name->pid, name->address, name->address))
            continue;
        while (last + 1 < frames->fileless.count && names[last + 1].pid == name->pid &&
               names[last + 1].symbol == name->symbol && names[last + 1].is_shared == name->is_shared &&
               names[last + 1].address - name->address < CODE_SIZE_LIMIT - 1 &&
               is_undescribed(import, name->pid, name->address, names[last + 1].address))
            last++;
        /* A caller is looked up just before its return address. */
        bool has_room_before = (!first || names[first - 1].address != name->address - 1) &&
                               is_undescribed(import, name->pid, name->address - 1, name->address);
        struct code_record code = {.id = writer_new_code_id(import->writer),
                                   .name = name->symbol,
                                   .producer_name = code_producer_name(PRODUCER_JIT),
                                   .address = name->address - has_room_before,
                                   .size = names[last].address - name->address + 1 + has_room_before,
                                   .pid = name->pid,
                                   .flags = name->is_shared ? CODE_UNTIMED : 0};
        writer_add(import->writer, &(struct record){.type = RECORD_CODE, .code = code});
        writer_add(import->writer, &(struct record){.type = RECORD_CODE_BYTES,
                                                    .code_bytes = {.code = code.id,
                                                                   .missing = "the samples give only its name, "
                                                                              "and no other file has it"}});
    }
}

void named_frames_finish(struct import *import)
{
    if (!import->named_frames)
        return;
    named_functions_store(&import->named_frames->functions, import);
    store_fileless_names(import);
}

void named_frames_free(struct named_frames *frames)
{
    if (!frames)
        return;
    named_functions_free(&frames->functions);
    vector_free(&frames->fileless);
    vector_free(&frames->addresses);
    map_free(&frames->fileless_numbers);
    map_free(&frames->thread_names);
    free(frames);
}
