#include "formats/perf_record.h"

enum {
    TYPE_MMAP = 1,
    TYPE_LOST = 2,
    TYPE_COMM = 3,
    TYPE_EXIT = 4,
    TYPE_THROTTLE = 5,
    TYPE_UNTHROTTLE = 6,
    TYPE_FORK = 7,
    TYPE_SAMPLE = 9,
    TYPE_MMAP2 = 10,
    TYPE_LOST_SAMPLES = 13,
    TYPE_SWITCH = 14,
    TYPE_KSYMBOL = 17,
};

enum {
    HAS_IP = 1 << 0,
    HAS_TID = 1 << 1,
    HAS_TIME = 1 << 2,
    HAS_ADDR = 1 << 3,
    HAS_READ = 1 << 4,
    HAS_CALLCHAIN = 1 << 5,
    HAS_ID = 1 << 6,
    HAS_CPU = 1 << 7,
    HAS_PERIOD = 1 << 8,
    HAS_STREAM_ID = 1 << 9,
    HAS_RAW = 1 << 10,
    HAS_BRANCHES = 1 << 11,
    HAS_USER_REGISTERS = 1 << 12,
    HAS_USER_STACK = 1 << 13,
    HAS_IDENTIFIER = 1 << 16,
};

enum {
    MISC_MODE = 7,
    MISC_KERNEL = 1,
    MISC_USER = 2,
    MISC_EXEC = 1 << 13,
    MISC_EXACT_IP = 1 << 14,
    MISC_BUILD_ID = 1 << 14,
    MISC_DATA = 1 << 13,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_PREEMPTED = 1 << 14,
    MISC_FILTERED = 1 << 15,
};

enum { READ_ENABLED = 1 << 0, READ_RUNNING = 1 << 1, READ_ID = 1 << 2, READ_GROUP = 1 << 3, READ_LOST = 1 << 4 };

/* These entries of a chain are no addresses, but say whether the following ones are the kernel's or the user's. */
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_LOWEST ((uint64_t)-4095)

enum { BUILD_ID_FIELD_SIZE = 20, REGISTERS_ABI_64 = 2, BRANCH_SIZE = 24 };

struct bytes perf_record_take(struct cursor *records)
{
    struct cursor header = *records;
    cursor_take(&header, PERF_HEADER_SIZE - sizeof(uint16_t));
    size_t size = cursor_u16(&header);
    return size < PERF_HEADER_SIZE || size > cursor_left(records) ? cursor_rest(records) : cursor_take(records, size);
}

static uint64_t optional(struct cursor *cursor, uint64_t sample_type, uint64_t field, uint64_t otherwise)
{
    return sample_type & field ? cursor_u64(cursor) : otherwise;
}

static struct bytes parse_chain(struct cursor *cursor)
{
    uint64_t count = cursor_u64(cursor);
    const uint8_t *entries = cursor->data + cursor->position;
    return (struct bytes){.data = entries, .size = cursor_take(cursor, MIN(count, UINT32_MAX) * sizeof(uint64_t)).size};
}

/* A lone counter's times stand between its value and its id, and it tells nothing that the period does not. */
static struct bytes parse_counters(struct cursor *cursor, uint64_t format)
{
    uint64_t count = format & READ_GROUP ? cursor_u64(cursor) : 1;
    cursor_take(cursor, 8 * (uint64_t)__builtin_popcountll(format & (READ_ENABLED | READ_RUNNING)));
    uint64_t each = 8 + 8 * (uint64_t)__builtin_popcountll(format & (READ_ID | READ_LOST));
    struct bytes counters = cursor_take(cursor, MIN(count, UINT32_MAX) * each);
    return format & READ_GROUP && format & READ_ID ? counters : (struct bytes){0};
}

static void parse_sample(struct cursor *cursor, const struct perf_layout *layout, uint16_t misc,
                         struct perf_record *record)
{
    uint64_t type = layout->sample_type;
    struct sample *sample = &record->sample;
    record->id = optional(cursor, type, HAS_IDENTIFIER, 0);
    sample->address = optional(cursor, type, HAS_IP, 0);
    sample->pid = type & HAS_TID ? cursor_u32(cursor) : 0;
    sample->tid = type & HAS_TID ? cursor_u32(cursor) : 0;
    sample->time = record->time = optional(cursor, type, HAS_TIME, 0);
    optional(cursor, type, HAS_ADDR, 0);
    record->id = optional(cursor, type, HAS_ID, record->id);
    optional(cursor, type, HAS_STREAM_ID, 0);
    optional(cursor, type, HAS_CPU, 0);
    sample->period = optional(cursor, type, HAS_PERIOD, 0);
    if (type & HAS_READ)
        record->counters = parse_counters(cursor, layout->read_format);
    if (type & HAS_CALLCHAIN)
        record->chain = parse_chain(cursor);
    struct cursor rest = *cursor;
    record->rest = cursor_rest(&rest);
    sample->exact = misc & MISC_EXACT_IP;
    sample->mode = MODE_OTHER;
    if ((misc & MISC_MODE) == MISC_USER)
        sample->mode = MODE_USER;
    if ((misc & MISC_MODE) == MISC_KERNEL)
        sample->mode = MODE_KERNEL;
}

/* Every other record ends with some of a sample's fields. Reads them, and takes them off the cursor's end. */
static void parse_trailer(struct cursor *cursor, uint64_t type, struct perf_record *record)
{
    size_t size = 8 * (size_t)__builtin_popcountll(
                          type & (HAS_TID | HAS_TIME | HAS_ID | HAS_STREAM_ID | HAS_CPU | HAS_IDENTIFIER));
    if (size > cursor_left(cursor)) {
        cursor->failed = true;
        return;
    }
    cursor->size -= size;
    struct cursor trailer = {.data = cursor->data + cursor->size, .size = size, .is_big_endian = cursor->is_big_endian};
    record->pid = type & HAS_TID ? cursor_u32(&trailer) : 0;
    record->tid = type & HAS_TID ? cursor_u32(&trailer) : 0;
    record->time = optional(&trailer, type, HAS_TIME, 0);
    record->id = optional(&trailer, type, HAS_ID, 0);
    optional(&trailer, type, HAS_STREAM_ID, 0);
    optional(&trailer, type, HAS_CPU, 0);
    record->id = optional(&trailer, type, HAS_IDENTIFIER, record->id);
}

static void parse_file_identity(struct cursor *cursor, uint16_t misc, struct mapping_event *mapping)
{
    if (misc & MISC_BUILD_ID) {
        uint8_t size = cursor_u8(cursor);
        cursor_take(cursor, 3);
        mapping->build_id = cursor_take(cursor, BUILD_ID_FIELD_SIZE);
        mapping->build_id.size = MIN(mapping->build_id.size, size);
    } else {
        cursor_u64(cursor); /* This skips the device. */
        mapping->inode = cursor_u64(cursor);
        cursor_u64(cursor); /* This skips the inode's generation. */
    }
    cursor_u64(cursor); /* This skips the protection and the flags. */
}

static void parse_mapping(struct cursor *cursor, uint32_t type, uint16_t misc, struct perf_record *record)
{
    struct mapping_event *mapping = &record->mapping;
    mapping->time = record->time;
    mapping->pid = cursor_u32(cursor);
    cursor_u32(cursor);
    mapping->address = cursor_u64(cursor);
    mapping->size = cursor_u64(cursor);
    mapping->file_offset = cursor_u64(cursor);
    if (type == TYPE_MMAP2)
        parse_file_identity(cursor, misc, mapping);
    mapping->path = cursor_string(cursor);
    record->is_in_kernel = (misc & MISC_MODE) == MISC_KERNEL;
    /* A mapping of data, or one in a guest, is of no use. */
    if (misc & MISC_DATA || (misc & MISC_MODE) > MISC_USER)
        record->kind = PERF_OTHER;
}

static void parse_kernel_symbol(struct cursor *cursor, struct perf_record *record)
{
    record->mapping.address = cursor_u64(cursor);
    record->mapping.size = cursor_u32(cursor);
    cursor_u16(cursor);
    bool is_removal = cursor_u16(cursor) & 1;
    record->mapping.path = cursor_string(cursor);
    record->kind = is_removal ? PERF_OTHER : PERF_KERNEL_SYMBOL;
}

static void parse_name(struct cursor *cursor, uint16_t misc, struct perf_record *record)
{
    record->name.thread.time = record->time;
    record->name.thread.pid = cursor_u32(cursor);
    record->name.thread.tid = cursor_u32(cursor);
    record->name.thread.name = cursor_string(cursor);
    record->name.is_exec = misc & MISC_EXEC;
}

static void parse_task(struct cursor *cursor, struct fork_record *task)
{
    task->pid = cursor_u32(cursor);
    task->parent_pid = cursor_u32(cursor);
    task->tid = cursor_u32(cursor);
    task->parent_tid = cursor_u32(cursor);
    task->time = cursor_u64(cursor);
}

bool perf_record_parse_as(struct bytes bytes, const struct perf_layout *layout, struct perf_record *record)
{
    static const enum perf_record_kind kinds[] = {[TYPE_LOST] = PERF_LOST,
                                                  [TYPE_COMM] = PERF_NAME,
                                                  [TYPE_EXIT] = PERF_EXIT,
                                                  [TYPE_THROTTLE] = PERF_THROTTLE,
                                                  [TYPE_UNTHROTTLE] = PERF_UNTHROTTLE,
                                                  [TYPE_FORK] = PERF_FORK,
                                                  [TYPE_SAMPLE] = PERF_SAMPLE,
                                                  [TYPE_MMAP] = PERF_MAPPING,
                                                  [TYPE_MMAP2] = PERF_MAPPING,
                                                  [TYPE_LOST_SAMPLES] = PERF_LOST_SAMPLES,
                                                  [TYPE_SWITCH] = PERF_SWITCH,
                                                  [TYPE_KSYMBOL] = PERF_KERNEL_SYMBOL};
    struct cursor cursor = {.data = bytes.data, .size = bytes.size, .is_big_endian = layout->is_big_endian};
    uint32_t type = cursor_u32(&cursor);
    uint16_t misc = cursor_u16(&cursor);
    cursor_u16(&cursor);
    memset(record, 0, sizeof *record);
    record->kind = type < COUNT_OF(kinds) ? kinds[type] : PERF_OTHER;
    record->is_big_endian = layout->is_big_endian;
    if (record->kind != PERF_SAMPLE && record->kind != PERF_OTHER && !layout->lacks_trailers)
        parse_trailer(&cursor, layout->sample_type, record);
    switch (record->kind) {
    case PERF_SAMPLE:
        parse_sample(&cursor, layout, misc, record);
        break;
    case PERF_MAPPING:
        parse_mapping(&cursor, type, misc, record);
        break;
    case PERF_KERNEL_SYMBOL:
        parse_kernel_symbol(&cursor, record);
        break;
    case PERF_LOST_SAMPLES:
        record->lost = misc & MISC_FILTERED ? 0 : cursor_u64(&cursor);
        break;
    case PERF_NAME:
        parse_name(&cursor, misc, record);
        break;
    case PERF_FORK:
    case PERF_EXIT:
        parse_task(&cursor, &record->task);
        break;
    case PERF_LOST:
        record->id = cursor_u64(&cursor);
        record->lost = cursor_u64(&cursor);
        break;
    case PERF_THROTTLE:
    case PERF_UNTHROTTLE:
        record->time = cursor_u64(&cursor);
        record->id = cursor_u64(&cursor);
        record->stream = cursor_u64(&cursor);
        break;
    case PERF_SWITCH:
        record->thread_switch.leaves_cpu = misc & MISC_SWITCH_OUT;
        record->thread_switch.is_preempted = misc & MISC_PREEMPTED;
        break;
    case PERF_OTHER:
        break;
    }
    return !cursor.failed;
}

bool perf_record_parse(struct bytes bytes, uint64_t sample_type, struct perf_record *record)
{
    return perf_record_parse_as(bytes, &(struct perf_layout){.sample_type = sample_type}, record);
}

uint64_t perf_record_event_id(struct bytes bytes, const struct perf_layout *layout)
{
    struct cursor cursor = {.data = bytes.data, .size = bytes.size, .is_big_endian = layout->is_big_endian};
    bool is_sample = cursor_u32(&cursor) == TYPE_SAMPLE;
    cursor_u32(&cursor);
    struct perf_layout up_to_id = {.sample_type = layout->sample_type & HAS_IDENTIFIER
                                                      ? HAS_IDENTIFIER
                                                      : layout->sample_type & ~(uint64_t)(HAS_READ | HAS_CALLCHAIN)};
    struct perf_record record = {0};
    if (is_sample)
        parse_sample(&cursor, &up_to_id, 0, &record);
    else if (!layout->lacks_trailers)
        parse_trailer(&cursor, up_to_id.sample_type, &record);
    return record.id;
}

bool perf_record_next_counter(struct perf_record *record, const struct perf_layout *layout, uint64_t *id,
                              uint64_t *total)
{
    struct cursor cursor = {
        .data = record->counters.data, .size = record->counters.size, .is_big_endian = layout->is_big_endian};
    *total = cursor_u64(&cursor);
    *id = cursor_u64(&cursor);
    optional(&cursor, layout->read_format, READ_LOST, 0);
    record->counters = cursor_rest(&cursor);
    return !cursor.failed;
}

void perf_record_read_callers(struct perf_record *record, address_vector *storage)
{
    struct sample *sample = &record->sample;
    if (!record->chain.data)
        return;
    storage->items = vector_grown(storage->items, &storage->capacity, record->chain.size / 8, sizeof(uint64_t));
    storage->count = sample->kernel_caller_count = 0;
    uint64_t own_context = sample->mode == MODE_KERNEL ? CONTEXT_KERNEL : CONTEXT_USER, context = own_context;
    bool awaits_own_address = sample->mode != MODE_OTHER;
    struct cursor cursor = {
        .data = record->chain.data, .size = record->chain.size, .is_big_endian = record->is_big_endian};
    while (cursor_left(&cursor)) {
        uint64_t entry = cursor_u64(&cursor);
        /*
         * A precise sample of user code may be taken once the kernel has been entered. The kernel's frames then do not
         * belong to it.
         */
        bool is_kernel =
            context == CONTEXT_KERNEL && sample->mode != MODE_USER && storage->count == sample->kernel_caller_count;
        if (entry >= CONTEXT_LOWEST) {
            context = entry;
        } else if (awaits_own_address && context == own_context) {
            awaits_own_address = false;
            record->interrupted_at = context == CONTEXT_USER ? entry : 0;
        } else if (is_kernel || context == CONTEXT_USER) {
            storage->items[storage->count++] = entry;
            sample->kernel_caller_count += is_kernel;
        }
    }
    sample->callers = storage->items;
    sample->caller_count = (uint32_t)storage->count;
}

void perf_record_read_thread_state(const struct perf_record *record, const struct perf_layout *layout,
                                   const struct call_convention *convention, struct snapshot *snapshot)
{
    uint64_t type = layout->sample_type;
    struct cursor cursor = cursor_over(record->rest);
    if (type & HAS_RAW)
        cursor_take(&cursor, cursor_u32(&cursor));
    uint64_t branches = optional(&cursor, type, HAS_BRANCHES, 0);
    cursor_take(&cursor, MIN(branches, UINT32_MAX) * BRANCH_SIZE + (layout->has_branch_index ? sizeof(uint64_t) : 0));
    if (record->is_big_endian || optional(&cursor, type, HAS_USER_REGISTERS, 0) != REGISTERS_ABI_64)
        return;
    struct thread_registers registers = {0};
    struct extra_registers extras = {.has_flags = layout->user_registers & convention->perf_flags};
    for (uint64_t left = layout->user_registers; left; left &= left - 1) {
        size_t bit = (size_t)__builtin_ctzll(left);
        uint64_t value = cursor_u64(&cursor);
        if (bit < convention->perf_registers.size && convention->perf_registers.data[bit] != NO_DWARF_REGISTER)
            registers_set(&registers, convention->perf_registers.data[bit], value);
        else if (convention->perf_flags >> bit & 1)
            extras.flags = value;
    }
    struct bytes stack = cursor_take(&cursor, optional(&cursor, type, HAS_USER_STACK, 0));
    uint64_t filled = stack.size ? cursor_u64(&cursor) : 0;
    if (cursor.failed)
        return;
    snapshot->registers = registers;
    snapshot->extras = extras;
    snapshot->stack = (struct bytes){.data = stack.data, .size = MIN(stack.size, filled)};
}

void perf_record_shift(struct perf_record *record, uint64_t shift)
{
    record->time += shift;
    if (record->kind == PERF_SAMPLE)
        record->sample.time += shift;
    else if (record->kind == PERF_MAPPING)
        record->mapping.time += shift;
    else if (record->kind == PERF_NAME)
        record->name.thread.time += shift;
    else if (record->kind == PERF_FORK || record->kind == PERF_EXIT)
        record->task.time += shift;
}
