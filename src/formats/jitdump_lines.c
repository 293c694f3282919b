#include "formats/jitdump_lines.h"

#include "base/text.h"
#include "recording/line_table.h"

#define SAME_FILE_AGAIN "\xff"

enum { ELF_HEADER_SIZE = 0x40, WAITING_SIZE_LIMIT = 32 << 20, WAITING_COUNT_LIMIT = 1 << 16, FILE_LIMIT = 64 };

enum { SPACE_LIMIT = 8, FREED_SIZE = 32 /* This is what free() may overwrite. */, V8_NAME_LIMIT = 4096 };

struct waiting {
    size_t size;
    uint8_t body[];
};

struct position {
    int64_t offset;
    uint32_t line, order;
    const char *file;
};

typedef VECTOR(struct position) position_vector;

static struct waiting *take_waiting(struct jitdump_lines *lines, uint64_t address)
{
    struct waiting *waiting = map_get_pointer(&lines->waiting, address, 0);
    if (waiting) {
        map_set(&lines->waiting, address, 0, 0);
        lines->waiting_size -= waiting->size;
    }
    return waiting;
}

static void forget_waiting(struct jitdump_lines *lines)
{
    struct waiting *waiting;
    for (size_t at = 0; (waiting = map_next_pointer(&lines->waiting, &at));)
        free(waiting);
    map_free(&lines->waiting);
    lines->waiting_size = 0;
}

void jitdump_lines_keep(struct jitdump_lines *lines, struct bytes body)
{
    struct cursor cursor = cursor_over(body);
    uint64_t address = cursor_u64(&cursor);
    struct bytes rest = cursor_rest(&cursor);
    if (!rest.data)
        return;
    free(take_waiting(lines, address));
    if (lines->waiting_size > WAITING_SIZE_LIMIT || lines->waiting.count > WAITING_COUNT_LIMIT)
        forget_waiting(lines);
    struct waiting *waiting = memory_resize(NULL, sizeof *waiting + rest.size, 1);
    waiting->size = rest.size;
    memcpy(waiting->body, rest.data, rest.size);
    map_set_pointer(&lines->waiting, address, 0, waiting);
    lines->waiting_size += rest.size;
}

static bool is_printable(const char *text)
{
    while (*text)
        if (!code_point_is_printable(text_next(&text)))
            return false;
    return true;
}

static bool ends_v8_entry(struct cursor cursor, const struct code_record *code, bool is_last)
{
    if (is_last)
        return !cursor.failed && cursor_left(&cursor) < sizeof(uint64_t);
    return cursor_u64(&cursor) - code->address <= code->size + ELF_HEADER_SIZE && !cursor.failed;
}

/* V8's names are "FUNCTION FILE:LINE", with ":COLUMN" since Node 20. */
static char *without_position(const char *name)
{
    char *text = string_format("%.*s", V8_NAME_LIMIT, name), *colon;
    for (int i = 0; i < 2 && (colon = strrchr(text, ':')) && !colon[1 + strspn(colon + 1, "0123456789")]; i++)
        *colon = 0;
    return text;
}

/*
 * Node 18 and 20 write file names from memory that they have freed, so these begin with rubbish, NULs included. The
 * length is still right, and tells which end of the function's name is its file.
 */
static const char *read_v8_file(struct cursor *cursor, const struct code_record *code, const char *name, bool is_last)
{
    struct cursor start = *cursor;
    const char *file = cursor_string(cursor), *space = name;
    if (ends_v8_entry(*cursor, code, is_last) && (is_printable(file) || text_equal(file, SAME_FILE_AGAIN)))
        return file;
    for (int tries = 0; tries < SPACE_LIMIT && (space = strchr(space, ' ')); tries++) {
        struct cursor after = start;
        size_t length = strlen(++space), spoilt = MIN(length, FREED_SIZE);
        struct bytes written = cursor_take(&after, length + 1);
        if (written.size && ends_v8_entry(after, code, is_last) &&
            !memcmp(written.data + spoilt, space + spoilt, length + 1 - spoilt)) {
            *cursor = after;
            return space;
        }
    }
    while (!is_last && !cursor->failed && !ends_v8_entry(*cursor, code, false))
        cursor_string(cursor);
    return "";
}

/* `v8_name` is NULL for other writers. */
static bool read_positions(struct bytes body, const struct code_record *code, const char *v8_name,
                           position_vector *positions)
{
    struct cursor cursor = cursor_over(body);
    const char *previous = "";
    for (uint64_t left = cursor_u64(&cursor); left && !cursor.failed; left--) {
        int64_t offset = (int64_t)(cursor_u64(&cursor) - code->address);
        uint32_t line = cursor_u32(&cursor);
        cursor_u32(&cursor); /* This skips a column or a discriminator. */
        const char *file = v8_name ? read_v8_file(&cursor, code, v8_name, left == 1) : cursor_string(&cursor);
        previous = text_equal(file, SAME_FILE_AGAIN) ? previous : file;
        vector_push(positions, {.offset = offset,
                                .line = line <= INT32_MAX ? line : 0,
                                .order = (uint32_t)positions->count,
                                .file = previous});
    }
    return !cursor.failed && positions->count;
}

static int by_offset(const void *left, const void *right)
{
    const struct position *a = left, *b = right;
    ORDER_BY(a->offset, b->offset);
    ORDER_BY(a->order, b->order);
    return 0;
}

/*
 * V8 and LLVM add the size of the ELF header that `perf inject` puts before the code; others do not. Only V8 signs
 * its files, but LLVM gives a line for each function's first byte.
 */
static int64_t learn_bias(struct jitdump_lines *lines, const position_vector *sorted)
{
    int64_t first = sorted->items[0].offset;
    if (lines->is_from_v8)
        return ELF_HEADER_SIZE;
    if (first < ELF_HEADER_SIZE)
        lines->bias = LINE_BIAS_NONE;
    else if (lines->bias == LINE_BIAS_UNKNOWN && first == ELF_HEADER_SIZE)
        lines->bias = LINE_BIAS_ELF_HEADER;
    return lines->bias == LINE_BIAS_ELF_HEADER ? ELF_HEADER_SIZE : 0;
}

static uint32_t frame_for(struct line_table *table, struct map *frames, const char *name,
                          const struct position *position)
{
    uint32_t method = 0;
    while (method < table->methods.count && !text_equal(table->methods.items[method].file, position->file))
        method++;
    if (!position->line || method == FILE_LIMIT)
        return NO_FRAME;
    if (method == table->methods.count)
        vector_push(&table->methods, {.name = name, .signature = "", .file = position->file});
    if (!map_get(frames, method, position->line)) {
        vector_push(&table->frames, {.caller = NO_FRAME, .method = method, .line = position->line, .bci = -1});
        map_set(frames, method, position->line, table->frames.count);
    }
    return (uint32_t)map_get(frames, method, position->line) - 1;
}

struct bytes jitdump_lines_take(struct jitdump_lines *lines, const struct code_record *code)
{
    AUTO_FREE struct waiting *waiting = take_waiting(lines, code->address);
    AUTO_FREE char *v8_name = waiting && lines->is_from_v8 ? without_position(code->name) : NULL;
    AUTO(vector_free) position_vector positions = {0};
    if (!waiting || code->size > CODE_SIZE_LIMIT ||
        !read_positions((struct bytes){.data = waiting->body, .size = waiting->size}, code, v8_name, &positions))
        return (struct bytes){0};
    vector_sort(&positions, by_offset);
    int64_t bias = learn_bias(lines, &positions);
    AUTO(line_table_free) struct line_table table = {0};
    AUTO(map_free) struct map frames = {0};
    vector_each (position, &positions) {
        /* Erlang's first line may start before the function does. */
        int64_t offset = MAX(position->offset, bias) - bias;
        if (offset < (int64_t)code->size)
            line_table_add_range(&table, (uint32_t)offset, frame_for(&table, &frames, code->name, position));
    }
    lines->table.size = 0;
    if (table.ranges.count)
        line_table_encode(&lines->table, &table);
    return buffer_bytes(&lines->table);
}

void jitdump_lines_free(struct jitdump_lines *lines)
{
    forget_waiting(lines);
    buffer_free(&lines->table);
}
