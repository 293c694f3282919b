#include "formats/perf_header.h"

#include "base/text.h"

#include <inttypes.h>

enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT, TYPE_BREAKPOINT = 5 };
enum { SOFTWARE_TASK_CLOCK = 1, SOFTWARE_DUMMY = 9, LINUX_CLOCK_MONOTONIC = 1 };
enum {
    BIT_INHERIT = 1,
    BIT_NO_USER = 4,
    BIT_NO_KERNEL = 5,
    BIT_FREQUENCY = 10,
    BIT_PRECISE = 15,
    BIT_TRAILERS = 18,
    BIT_OWN_CLOCK = 25
};
enum {
    SAMPLE_TIME = 1 << 2,
    SAMPLE_BRANCHES = 1 << 11,
    SAMPLE_USER_STACK = 1 << 13,
    BRANCH_CALL_STACK = 1 << 11,
    BRANCH_INDEX = 1 << 17
};
enum {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOST,
    FEATURE_RELEASE,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_PROCESSOR = 8,
    FEATURE_COMMAND = 11,
    FEATURE_EVENTS
};
enum {
    RECORD_ATTRIBUTES = 64,
    RECORD_EVENT_TYPE,
    RECORD_BUILD_ID = 67,
    RECORD_EVENT_UPDATE = 78,
    RECORD_TIME_CONVERSION,
    RECORD_FEATURE
};
enum { MISC_MODE = 7, MISC_KERNEL = 1, MISC_USER = 2, MISC_BUILD_ID_SIZE = 1 << 15 };
enum { FIRST_ATTRIBUTES_SIZE = 64, BUILD_ID_SIZE = 20, UPDATE_NAME = 2, EVENTS_LIMIT = 1 << 16 };

struct cursor perf_header_cursor(const struct perf_header *header, struct bytes bytes)
{
    return (struct cursor){.data = bytes.data, .size = bytes.size, .is_big_endian = header->is_big_endian};
}

/* A big-endian compiler fills a bit field from the top of each byte. */
static bool has_bit(const struct perf_header *header, struct bytes field, unsigned bit)
{
    return field.data[bit / 8] >> (header->is_big_endian ? 7 - bit % 8 : bit % 8) & 1;
}

bool perf_header_add_event(struct perf_header *header, struct bytes attributes, struct bytes ids)
{
    if (attributes.size < FIRST_ATTRIBUTES_SIZE || header->events.count == EVENTS_LIMIT)
        return false;
    struct cursor cursor = perf_header_cursor(header, attributes);
    struct perf_event event = {.layout.is_big_endian = header->is_big_endian, .type = cursor_u32(&cursor)};
    cursor_u32(&cursor);
    event.config = cursor_u64(&cursor);
    uint64_t rate = cursor_u64(&cursor), fields = event.layout.sample_type = cursor_u64(&cursor);
    event.layout.read_format = cursor_u64(&cursor);
    struct bytes bits = cursor_take(&cursor, sizeof(uint64_t));
    cursor_take(&cursor, 3 * sizeof(uint64_t));
    uint64_t branches = cursor_u64(&cursor);
    event.layout.has_branch_index = fields & SAMPLE_BRANCHES && branches & BRANCH_INDEX;
    event.layout.user_registers = cursor_u64(&cursor);
    cursor_u32(&cursor);
    event.is_on_monotonic_clock = has_bit(header, bits, BIT_OWN_CLOCK) && cursor_u32(&cursor) == LINUX_CLOCK_MONOTONIC;
    event.layout.lacks_trailers = !has_bit(header, bits, BIT_TRAILERS);
    event.has_times = fields & SAMPLE_TIME;
    event.is_inherited = has_bit(header, bits, BIT_INHERIT);
    event.has_stack_copies = fields & SAMPLE_USER_STACK;
    event.has_branch_stacks = fields & SAMPLE_BRANCHES && branches & BRANCH_CALL_STACK;
    *(has_bit(header, bits, BIT_FREQUENCY) ? &event.frequency : &event.period) = rate;
    if (event.type == TYPE_SOFTWARE || event.type == TYPE_TRACEPOINT)
        event.flags =
            event.type == TYPE_SOFTWARE && event.config <= SOFTWARE_TASK_CLOCK ? EVENT_IS_TIME : EVENT_NO_SKID;
    else if (event.type != TYPE_BREAKPOINT)
        event.flags = EVENT_IS_HARDWARE;
    unsigned first = has_bit(header, bits, BIT_PRECISE), second = has_bit(header, bits, BIT_PRECISE + 1);
    event.precise_level = header->is_big_endian ? first << 1 | second : second << 1 | first;
    event.flags |= has_bit(header, bits, BIT_NO_KERNEL) ? EVENT_NO_KERNEL : 0;
    event.flags |= has_bit(header, bits, BIT_NO_USER) ? EVENT_NO_USER : 0;
    vector_push(&header->events, event);
    for (cursor = perf_header_cursor(header, ids); cursor_left(&cursor) >= sizeof(uint64_t);)
        map_set(&header->event_numbers, cursor_u64(&cursor), 0, header->events.count);
    return true;
}

static const char *padded_text(struct perf_header *header, struct bytes bytes)
{
    AUTO_FREE char *text =
        string_format("%.*s", (int)MIN(bytes.size, NAME_LENGTH_LIMIT), bytes.size ? (const char *)bytes.data : "");
    return arena_intern(&header->arena, text);
}

static const char *take_text(struct perf_header *header, struct cursor *cursor)
{
    return padded_text(header, cursor_take(cursor, cursor_u32(cursor)));
}

static void add_build_id(struct perf_header *header, uint16_t misc, struct cursor body)
{
    cursor_u32(&body);
    struct bytes id = cursor_take(&body, BUILD_ID_SIZE);
    uint8_t size = cursor_u8(&body);
    cursor_take(&body, 3);
    const char *path = padded_text(header, cursor_rest(&body));
    if (!path || (misc & MISC_MODE) > MISC_USER)
        return;
    id = (struct bytes){.data = arena_copy(&header->arena, id.data, id.size),
                        .size = misc & MISC_BUILD_ID_SIZE ? MIN(size, id.size) : id.size};
    map_set_pointer(&header->build_ids, hash_bytes(path, strlen(path)), 0, arena_copy(&header->arena, &id, sizeof id));
    if ((misc & MISC_MODE) == MISC_KERNEL && (text_starts_with(path, "[kernel.kallsyms]") || strstr(path, "vmlinux")))
        header->kernel_build_id = id;
}

static void add_build_ids(struct perf_header *header, struct cursor *cursor)
{
    while (cursor_left(cursor)) {
        cursor_u32(cursor);
        uint16_t misc = cursor_u16(cursor), size = cursor_u16(cursor);
        add_build_id(header, misc, perf_header_cursor(header, cursor_take(cursor, (uint64_t)size - PERF_HEADER_SIZE)));
    }
}

/* Keeps the profiled command if "--" marks it, and otherwise perf's whole command line. */
static void add_command(struct perf_header *header, struct cursor *cursor)
{
    AUTO(buffer_free) struct buffer command = {0};
    bool is_past_options = false;
    for (uint32_t left = cursor_u32(cursor); left && cursor_left(cursor); left--) {
        const char *word = take_text(header, cursor);
        if (!is_past_options && left > 1 && text_equal(word, "--")) {
            is_past_options = true;
            command.size = 0;
            continue;
        }
        buffer_print(&command, command.size ? " " : "");
        text_add_shell_word(&command, word ? word : "");
    }
    header->command = arena_intern(&header->arena, buffer_text(&command));
}

static void add_event_names(struct perf_header *header, struct cursor *cursor)
{
    uint32_t count = cursor_u32(cursor), attributes_size = cursor_u32(cursor);
    for (uint32_t i = 0; i < count && cursor_left(cursor); i++) {
        cursor_take(cursor, attributes_size);
        uint64_t id_count = cursor_u32(cursor);
        const char *name = take_text(header, cursor);
        struct cursor ids = perf_header_cursor(header, cursor_take(cursor, id_count * sizeof(uint64_t)));
        struct perf_event *event = perf_header_event(header, cursor_u64(&ids));
        if (!event && count == header->events.count)
            event = &header->events.items[i];
        if (event && name)
            event->name = name;
    }
}

bool perf_header_wants_feature(uint64_t feature)
{
    return feature >= FEATURE_BUILD_ID && feature <= FEATURE_EVENTS;
}

void perf_header_add_feature(struct perf_header *header, uint64_t feature, struct bytes contents)
{
    struct cursor cursor = perf_header_cursor(header, contents);
    const char **const texts[] = {[FEATURE_HOST] = &header->host,
                                  [FEATURE_RELEASE] = &header->release,
                                  [FEATURE_ARCHITECTURE] = &header->architecture,
                                  [FEATURE_PROCESSOR] = &header->processor};
    if (feature < COUNT_OF(texts) && texts[feature])
        *texts[feature] = take_text(header, &cursor);
    else if (feature == FEATURE_BUILD_ID)
        add_build_ids(header, &cursor);
    else if (feature == FEATURE_COMMAND)
        add_command(header, &cursor);
    else if (feature == FEATURE_EVENTS)
        add_event_names(header, &cursor);
}

static void add_event_record(struct perf_header *header, struct cursor body)
{
    struct cursor attributes = body;
    cursor_u32(&attributes);
    uint32_t size = cursor_u32(&attributes);
    struct bytes taken = cursor_take(&body, MAX(size, FIRST_ATTRIBUTES_SIZE));
    perf_header_add_event(header, taken, cursor_rest(&body));
}

void perf_header_add_record(struct perf_header *header, struct bytes record)
{
    struct cursor cursor = perf_header_cursor(header, record);
    uint32_t type = cursor_u32(&cursor);
    uint16_t misc = cursor_u16(&cursor);
    cursor_u16(&cursor);
    struct cursor body = cursor;
    uint64_t first = cursor_u64(&cursor);
    if (type == RECORD_ATTRIBUTES) {
        add_event_record(header, body);
    } else if (type == RECORD_BUILD_ID) {
        add_build_id(header, misc, body);
    } else if (type == RECORD_FEATURE) {
        perf_header_add_feature(header, first, cursor_rest(&cursor));
    } else if (type == RECORD_EVENT_TYPE) {
        const char *name = padded_text(header, cursor_rest(&cursor));
        vector_each (event, &header->events)
            event->name = event->type == TYPE_TRACEPOINT && event->config == first ? name : event->name;
    } else if (type == RECORD_EVENT_UPDATE && first == UPDATE_NAME) {
        struct perf_event *event = perf_header_event(header, cursor_u64(&cursor));
        if (event)
            event->name = padded_text(header, cursor_rest(&cursor));
    } else if (type == RECORD_TIME_CONVERSION) {
        header->cycle_clock.shift = first;
        header->cycle_clock.multiplier = cursor_u64(&cursor);
        header->cycle_clock.zero = cursor_u64(&cursor);
    }
}

struct perf_event *perf_header_event(const struct perf_header *header, uint64_t id)
{
    uint64_t number = map_get(&header->event_numbers, id, 0);
    return number ? &header->events.items[number - 1] : NULL;
}

struct bytes perf_header_build_id(const struct perf_header *header, const char *path)
{
    const struct bytes *id = map_get_pointer(&header->build_ids, hash_bytes(path, strlen(path)), 0);
    return id ? *id : (struct bytes){0};
}

bool perf_build_id_matches(struct bytes recorded, struct bytes actual)
{
    actual.size = MIN(actual.size, BUILD_ID_SIZE);
    while (recorded.size > actual.size && !recorded.data[recorded.size - 1])
        recorded.size--;
    return actual.size && bytes_equal(recorded, actual);
}

const char *perf_event_name(struct perf_header *header, const struct perf_event *event)
{
    static const char *const names[][10] = {
        [TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
                           "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"},
        [TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
                           "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"}};
    if (event->name)
        return event->name;
    if (event->type < COUNT_OF(names) && event->config < COUNT_OF(*names))
        return names[event->type][event->config];
    return arena_format(&header->arena, "type=%u,config=0x%" PRIx64, event->type, event->config);
}

bool perf_event_is_dummy(const struct perf_event *event)
{
    return event->type == TYPE_SOFTWARE && event->config == SOFTWARE_DUMMY;
}

void perf_header_free(struct perf_header *header)
{
    vector_free(&header->events);
    map_free(&header->event_numbers);
    map_free(&header->build_ids);
    arena_free(&header->arena);
}
