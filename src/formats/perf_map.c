#include "formats/perf_map.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>

#define BLANKS " \t"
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

enum perf_map_line perf_map_parse_line(const char *line, struct code_load *load)
{
    line += text_starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    line += strspn(line, BLANKS);
    if (!*line || *line == '#')
        return PERF_MAP_NOTHING;
    uint64_t address, size;
    if (!take_number(&line, &address) || !take_number(&line, &size) || address + size < address ||
        size > CODE_SIZE_LIMIT)
        return PERF_MAP_BAD;
    *load = (struct code_load){.code = {.name = line,
                                        .signature = "",
                                        .producer_name = code_producer_name(PRODUCER_JIT),
                                        .address = address,
                                        .size = size}};
    return size ? PERF_MAP_CODE : PERF_MAP_NOTHING;
}

uint32_t perf_map_pid_in_path(const char *path)
{
    const char *name = path_base(path);
    if (!text_starts_with(name, "perf-"))
        return 0;
    char *rest;
    unsigned long long pid = strtoull(name + strlen("perf-"), &rest, 10);
    return pid <= INT32_MAX && text_starts_with(rest, ".map") ? (uint32_t)pid : 0;
}

static bool parse_line(struct perf_map *map, struct bytes line, struct code_load *load)
{
    while (line.size && isspace(line.data[line.size - 1]))
        line.size--;
    map->name.size = 0;
    buffer_add(&map->name, line.data, line.size);
    const char *text = buffer_text(&map->name);
    enum perf_map_line kind = perf_map_parse_line(text, load);
    if (kind == PERF_MAP_BAD || (kind == PERF_MAP_NOTHING && strlen(text) < line.size))
        count_bad_line(map);
    return kind == PERF_MAP_CODE;
}

static const uint8_t *find_line_end(const uint8_t *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n' || text[i] == '\r')
            return text + i;
    return NULL;
}

bool perf_map_next(struct perf_map *map, struct cursor *input, bool is_whole, struct code_load *load)
{
    for (size_t left; (left = cursor_left(input));) {
        const uint8_t *start = input->data + input->position;
        const uint8_t *end = find_line_end(start, MIN(left, PERF_MAP_LINE_LIMIT));
        bool is_too_long = !end && left >= PERF_MAP_LINE_LIMIT;
        bool is_rest = map->is_in_long_line || (map->is_after_return && *start == '\n');
        if (!end && !is_too_long && !is_whole)
            break;
        struct bytes line = cursor_take(input, end ? (size_t)(end - start) + 1 : MIN(left, PERF_MAP_LINE_LIMIT));
        map->is_in_long_line = is_too_long;
        map->is_after_return = end && *end == '\r';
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
