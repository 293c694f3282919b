#include "formats/source_map.h"

#include <string.h>

/* One entry of a line section: "FIRST#FILE,COUNT:OUTPUT,STEP", in which only FIRST and OUTPUT are required. */
struct line_range {
    uint64_t first, file, count, output, step;
};

static bool equals(struct text_span text, const char *other)
{
    return text.length == strlen(other) && memcmp(text.start, other, text.length) == 0;
}

static bool take_line(struct text_span *rest, struct text_span *line)
{
    const char *end = rest->length ? memchr(rest->start, '\n', rest->length) : NULL;
    if (!end)
        return false;
    size_t length = (size_t)(end - rest->start);
    *line = (struct text_span){.start = rest->start, .length = length - (length && end[-1] == '\r')};
    *rest = (struct text_span){.start = end + 1, .length = rest->length - length - 1};
    return true;
}

/* Takes the next line, unless it is the heading of another section. */
static bool take_entry(struct text_span *rest, struct text_span *entry)
{
    return take_line(rest, entry) && (!entry->length || *entry->start != '*');
}

static bool skip_past(struct text_span *rest, const char *heading)
{
    for (struct text_span line; take_line(rest, &line);)
        if (equals(line, heading))
            return true;
    return false;
}

static bool take_mark(struct text_span *text, char mark)
{
    if (!text->length || *text->start != mark)
        return false;
    text->start++;
    text->length--;
    return true;
}

static uint64_t take_number(struct text_span *text)
{
    uint64_t number = 0;
    for (; text->length && *text->start >= '0' && *text->start <= '9' && number <= UINT16_MAX;
         text->start++, text->length--)
        number = 10 * number + (uint64_t)(*text->start - '0');
    return number;
}

static bool find_range(struct text_span map, const char *stratum, uint32_t line, struct line_range *range)
{
    if (!skip_past(&map, stratum) || !skip_past(&map, "*L"))
        return false;
    *range = (struct line_range){0};
    for (struct text_span entry; take_entry(&map, &entry);) {
        range->first = take_number(&entry);
        range->file = take_mark(&entry, '#') ? take_number(&entry) : range->file;
        range->count = take_mark(&entry, ',') ? take_number(&entry) : 1;
        range->output = take_mark(&entry, ':') ? take_number(&entry) : 0;
        range->step = take_mark(&entry, ',') ? take_number(&entry) : 1;
        if (!entry.length && range->output && line >= range->output &&
            line - range->output < range->count * range->step)
            return true;
    }
    return false;
}

/* An entry is "NUMBER NAME", or "+ NUMBER NAME" and a second line, on which Kotlin names the class. */
static bool find_file(struct text_span map, uint64_t wanted, struct mapped_line *found)
{
    if (!skip_past(&map, "*S Kotlin") || !skip_past(&map, "*F"))
        return false;
    while (take_entry(&map, &found->file)) {
        bool has_class = take_mark(&found->file, '+') && take_mark(&found->file, ' ');
        uint64_t number = take_number(&found->file);
        found->class_name = (struct text_span){.start = map.start};
        if (!take_mark(&found->file, ' ') || (has_class && !take_line(&map, &found->class_name)))
            return false;
        if (number == wanted)
            return true;
    }
    return false;
}

bool source_map_is_kotlins(struct text_span map)
{
    struct text_span line;
    return take_line(&map, &line) && equals(line, "SMAP") && skip_past(&map, "*S Kotlin") && skip_past(&map, "*E");
}

bool source_map_find(struct text_span map, uint32_t line, struct mapped_line *found)
{
    struct line_range range, call;
    if (!find_range(map, "*S Kotlin", line, &range) || !find_file(map, range.file, found))
        return false;
    found->line = (uint32_t)(range.first + (line - range.output) / range.step);
    if (equals(found->class_name, "kotlin/jvm/internal/FakeKt"))
        found->line = 0;
    /* Compilers before 1.4 wrote a count here where they meant a step, so all of a range has its first line. */
    found->call_line = find_range(map, "*S KotlinDebug", line, &call) ? (uint32_t)call.first : 0;
    return true;
}
