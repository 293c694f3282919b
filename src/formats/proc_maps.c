#include "formats/proc_maps.h"

#include <ctype.h>
#include <stdlib.h>

/* Reads a number and the separator after it, for which the end of the line will also do. */
static bool take_number(const char **at, int base, char separator, uint64_t *number)
{
    char *end;
    if (!isxdigit((unsigned char)**at))
        return false;
    *number = strtoull(*at, &end, base);
    *at = end + (*end == separator);
    return *end == separator || !*end;
}

/* A line looks like "7f00-7f10 r-xp 00001000 08:01 1234 /path with spaces". */
bool proc_maps_parse_line(const char *line, struct mapping_event *mapping)
{
    uint64_t end, device;
    if (!take_number(&line, 16, '-', &mapping->address) || !take_number(&line, 16, ' ', &end) ||
        end <= mapping->address || strnlen(line, 5) < 5 || line[2] != 'x')
        return false;
    line += strlen("r-xp ");
    if (!take_number(&line, 16, ' ', &mapping->file_offset) || !take_number(&line, 16, ':', &device) ||
        !take_number(&line, 16, ' ', &device) || !take_number(&line, 10, ' ', &mapping->inode))
        return false;
    line += strspn(line, " ");
    mapping->size = end - mapping->address;
    mapping->path = *line ? line : "//anon";
    mapping->build_id = (struct bytes){0};
    return true;
}
