#include "capture/java/java_lines.h"

#include "base/cursor.h"
#include "base/text.h"
#include "formats/java_text_layout.h"
#include "formats/source_map.h"

enum { LONG_ENTRY = 0xff, LINE_BITS = 3, DIGIT_BITS = 6, LONGEST_NUMBER = 5, FIRST_VERSION_WITHOUT_ZEROS = 20 };

struct line_start {
    uint32_t bytecode, line;
    size_t order;
};

typedef VECTOR(struct line_start) line_starts;

/* This is Pack200's coding, in which the highest 64 values of a byte mean that another follows. */
static uint32_t take_signed(struct cursor *cursor, uint32_t java_version)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < LONGEST_NUMBER; i++) {
        uint32_t byte = cursor_u8(cursor);
        sum += (byte - (java_version >= FIRST_VERSION_WITHOUT_ZEROS)) << DIGIT_BITS * i;
        if (byte <= UINT8_MAX - (1 << DIGIT_BITS))
            break;
    }
    return sum >> 1 ^ -(sum & 1);
}

static int by_bytecode(const void *left, const void *right)
{
    const struct line_start *a = left, *b = right;
    ORDER_BY(a->bytecode, b->bytecode);
    ORDER_BY(a->order, b->order);
    return 0;
}

/* Each entry is a step from the one before, most often in a single byte. A zero ends the table. */
static line_starts unpack(const struct java_lines_input *input)
{
    line_starts starts = {0};
    struct line_start start = {0};
    struct cursor cursor = cursor_over(input->packed);
    for (uint8_t byte; (byte = cursor_u8(&cursor)); start.order++) {
        start.bytecode += byte == LONG_ENTRY ? take_signed(&cursor, input->java_version) : (uint32_t)byte >> LINE_BITS;
        start.line += byte == LONG_ENTRY ? take_signed(&cursor, input->java_version) : byte % (1U << LINE_BITS);
        if (!cursor.failed && start.bytecode <= UINT16_MAX && start.line <= UINT16_MAX)
            vector_push(&starts, start);
    }
    vector_sort(&starts, by_bytecode);
    return starts;
}

static uint32_t add_frame(struct line_table *table, uint32_t caller, uint32_t method, uint32_t line)
{
    vector_push(&table->frames, {.caller = caller, .method = method, .line = line, .bci = -1});
    return (uint32_t)table->frames.count - 1;
}

static char *text_of(struct arena *arena, struct text_span span, bool is_class)
{
    char *text = memcpy(arena_zeroed(arena, span.length + 1, 1), span.start, span.length);
    text[java_text_convert((uint8_t *)text, span.length, is_class)] = 0;
    return text;
}

/* Returns the innermost of the one or two frames that stand for a line of a Kotlin class. */
static uint32_t add_mapped_frames(struct line_table *table, struct arena *arena, const char *map, uint32_t line)
{
    struct mapped_line mapped = {0};
    if (!source_map_find((struct text_span){.start = map, .length = strlen(map)}, line, &mapped) || !mapped.line)
        return add_frame(table, NO_FRAME, 0, mapped.call_line);
    struct line_method origin = table->methods.items[0];
    origin.file = text_of(arena, mapped.file, false);
    if (mapped.call_line) {
        origin.name = arena_format(arena, "%s" KOTLIN_INLINE_NAME, text_of(arena, mapped.class_name, true));
        origin.signature = "";
    }
    vector_push(&table->methods, origin);
    uint32_t caller = mapped.call_line ? add_frame(table, NO_FRAME, 0, mapped.call_line) : NO_FRAME;
    return add_frame(table, caller, (uint32_t)table->methods.count - 1, mapped.line);
}

void java_lines_encode(struct buffer *out, const struct java_lines_input *input)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(line_table_free) struct line_table table = {0};
    AUTO(vector_free) line_starts starts = unpack(input);
    vector_push(&table.methods, input->method);
    if (!starts.count || starts.items->bytecode)
        line_table_add_range(&table, 0, add_frame(&table, NO_FRAME, 0, 0));
    vector_each (start, &starts)
        if (start == starts.items || start[-1].bytecode != start->bytecode)
            line_table_add_range(&table, start->bytecode,
                                 input->source_map ? add_mapped_frames(&table, &arena, input->source_map, start->line)
                                                   : add_frame(&table, NO_FRAME, 0, start->line));
    line_table_encode(out, &table);
}

bool java_lines_end_with(const struct java_lines_input *input, uint32_t bytecode, uint32_t line)
{
    AUTO(vector_free) line_starts starts = unpack(input);
    const struct line_start *last = starts.count ? &starts.items[starts.count - 1] : NULL;
    return last && last->bytecode == bytecode && last->line == line;
}
