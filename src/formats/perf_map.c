#include "formats/perf_map.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool take_number(const char **text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 16);
    bool good = isxdigit((uint8_t) * *text) && !errno && (!*end || strchr(BLANKS, *end));
    *text = end + strspn(end, BLANKS);
    return good;
}

static void count_bad_line(struct perf_map *map)
{
    if (!map->bad_lines++)
        map->first_bad_line = map->lines;
}

static bool parse_line(struct perf_map *map, struct bytes line, struct code_load *load)
{
    while (line.size && isspace(line.data[line.size - 1]))
        line.size--;
    map->name.size = 0;
    buffer_add(&map->name, line.data, line.size);
    const char *text = buffer_text(&map->name);
    bool has_nul = strlen(text) < line.size;
    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text += strspn(text, BLANKS);
    if (!has_nul && (!*text || *text == '#'))
        return false;
    uint64_t address, size;
    if (!take_number(&text, &address) || !take_number(&text, &size) || address + size < address ||
        size > CODE_SIZE_LIMIT) {
        count_bad_line(map);
        return false;
    }
    *load = (struct code_load){{.name = text, .signature = "", .source = "jit", .address = address, .size = size}};
    return size;
}

bool perf_map_next(struct perf_map *map, struct cursor *input, bool is_whole, struct code_load *load)
{
    for (size_t left; (left = cursor_left(input));) {
        const uint8_t *start = input->data + input->position;
        const uint8_t *newline = memchr(start, '\n', MIN(left, PERF_MAP_LINE_LIMIT));
        bool is_too_long = !newline && left >= PERF_MAP_LINE_LIMIT, is_rest = map->is_in_long_line;
        if (!newline && !is_too_long && !is_whole)
            break;
        struct bytes line =
            cursor_take(input, newline ? (size_t)(newline - start) + 1 : MIN(left, PERF_MAP_LINE_LIMIT));
        map->is_in_long_line = is_too_long;
        if (is_rest)
            continue;
        map->lines++;
        if (is_too_long)
            count_bad_line(map);
        else if (parse_line(map, line, load))
            return true;
    }
    return false;
}

void perf_map_free(struct perf_map *map)
{
    buffer_free(&map->name);
    *map = (struct perf_map){0};
}
