/* The layouts are those of Apple's mach-o/loader.h and nlist.h, which other systems lack. */
#include "common/loaded_macho.h"

#include <stdint.h>
#include <string.h>

#define MAGIC UINT32_C(0xfeedfacf)

enum { LC_SYMTAB = 0x2, LC_SEGMENT_64 = 0x19, NAME_SIZE = 16, SECTION_SIZE = 80 };
enum { TYPE_MASK = 0xee, TYPE_IN_SECTION = 0x0e };

struct header {
    uint32_t magic, cpu, subtype, file_type, command_count, commands_size, flags, reserved;
};

struct command {
    uint32_t type, size;
};

struct segment {
    struct command command;
    char name[NAME_SIZE];
    uint64_t address, size, file_offset, file_size;
    uint32_t highest_protection, protection, section_count, flags;
};

struct symbol_table {
    struct command command;
    uint32_t symbols_offset, symbol_count, names_offset, names_size;
};

struct symbol {
    uint32_t name_offset;
    uint8_t type, section;
    uint16_t description;
    uint64_t address;
};

static bool is_within(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static bool copy(struct loaded_macho image, uint64_t position, void *to, size_t size)
{
    if (is_within(position, size, image.limit))
        memcpy(to, image.header + position, size);
    return is_within(position, size, image.limit);
}

/* Copies the first command of this type after the one at `*position`, which starts as 0, and moves there. */
static bool find_next(struct loaded_macho image, uint32_t type, uint64_t *position, void *found, size_t size)
{
    struct header header;
    struct command command;
    if (!copy(image, 0, &header, sizeof header) || header.magic != MAGIC)
        return false;
    uint64_t end = sizeof header + (uint64_t)header.commands_size;
    for (uint64_t at = *position ? *position : sizeof header; is_within(at, sizeof command, end); at += command.size) {
        if (!copy(image, at, &command, sizeof command) || command.size < sizeof command ||
            !is_within(at, command.size, end))
            return false;
        if (at > *position && command.type == type && command.size >= size) {
            *position = at;
            return copy(image, at, found, size);
        }
    }
    return false;
}

static bool find_segment(struct loaded_macho image, const char *name, struct segment *segment)
{
    for (uint64_t at = 0; find_next(image, LC_SEGMENT_64, &at, segment, sizeof *segment);)
        if (strncmp(segment->name, name, NAME_SIZE) == 0)
            return true;
    return false;
}

/* A table's offset is one in the file, and the segment that holds it lies elsewhere in memory. */
static const char *find_table(struct loaded_macho image, const struct segment *tables, uint64_t base, uint64_t offset,
                              uint64_t size)
{
    uint64_t in_segment = offset - tables->file_offset, position = tables->address - base + in_segment;
    return is_within(in_segment, size, tables->file_size) && is_within(position, size, image.limit)
               ? image.header + position
               : NULL;
}

void loaded_macho_visit_symbols(struct loaded_macho image, const char *prefix, loaded_symbol_visitor *visit,
                                void *context)
{
    struct segment code, tables;
    struct symbol_table table;
    if (!find_segment(image, "__TEXT", &code) || !find_segment(image, "__LINKEDIT", &tables) ||
        !find_next(image, LC_SYMTAB, &(uint64_t){0}, &table, sizeof table))
        return;
    struct symbol symbol;
    const char *symbols =
        find_table(image, &tables, code.address, table.symbols_offset, table.symbol_count * sizeof symbol);
    const char *names = find_table(image, &tables, code.address, table.names_offset, table.names_size);
    size_t length = strlen(prefix);
    for (size_t i = 0; symbols && names && i < table.symbol_count; i++) {
        memcpy(&symbol, symbols + i * sizeof symbol, sizeof symbol);
        if ((symbol.type & TYPE_MASK) != TYPE_IN_SECTION ||
            !is_within(symbol.name_offset, 1 + length, table.names_size) ||
            symbol.address - code.address >= image.limit)
            continue;
        const char *name = names + symbol.name_offset;
        if (*name == '_' && memcmp(name + 1, prefix, length) == 0 &&
            memchr(name, 0, table.names_size - symbol.name_offset))
            visit(context, name + 1, image.header + (symbol.address - code.address));
    }
}

bool loaded_macho_has_section(struct loaded_macho image, const char *name)
{
    struct segment segment;
    char found[NAME_SIZE];
    for (uint64_t at = 0; find_next(image, LC_SEGMENT_64, &at, &segment, sizeof segment);)
        for (uint64_t offset = sizeof segment;
             is_within(offset, SECTION_SIZE, segment.command.size) && copy(image, at + offset, found, sizeof found);
             offset += SECTION_SIZE)
            if (strncmp(found, name, sizeof found) == 0)
                return true;
    return false;
}
