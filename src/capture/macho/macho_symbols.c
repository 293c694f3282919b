/* Mach-O's symbols have no sizes. Those come from its list of where functions start, which stripping leaves in. */
#include "capture/macho/macho_symbols.h"

#include "base/cursor.h"
#include "base/text.h"

#define HAS_INSTRUCTIONS UINT32_C(0x80000400)

enum { TYPE_MASK = 0xee, TYPE_IN_SECTION = 0x0e, TYPE_EXTERNAL = 0x01, SYMBOL_SIZE = 16, SLOT_SIZE = 8 };
enum { SECTION_TYPE_MASK = 0xff, SECTION_SLOTS = 0x6, SECTION_LAZY_SLOTS = 0x7, SECTION_STUBS = 0x8 };
enum { NAME_LIMIT = 16 << 10 };

/* Returns a name without the underscore that the compiler adds, or NULL for an assembler's own label. */
static const char *name_at(struct bytes names, uint32_t offset)
{
    const char *name = offset < names.size ? (const char *)names.data + offset : NULL;
    if (!name || !memchr(name, 0, MIN(names.size - offset, NAME_LIMIT)) || text_starts_with(name, "ltmp") ||
        text_equal(name, "<redacted>"))
        return NULL;
    name += *name == '_';
    return *name ? name : NULL;
}

static bool holds_code_at(const struct macho_section *section, uint64_t address)
{
    return section->flags & HAS_INSTRUCTIONS && address - section->address < section->size;
}

void macho_add_function_ranges(struct native_file *file, symbol_table *ranges)
{
    struct macho *macho = (struct macho *)file;
    struct cursor steps = cursor_over(macho_read_table(macho, macho->function_starts));
    for (uint64_t start = macho->base, step = cursor_varint(&steps); step && !steps.failed;) {
        start += step;
        step = cursor_left(&steps) ? cursor_varint(&steps) : 0;
        vector_each (section, &macho->sections) {
            uint64_t room = section->address + section->size - start;
            if (!holds_code_at(section, start))
                continue;
            vector_push(ranges, {.start = start, .end = start + (step ? MIN(step, room) : room), .is_sized = true});
            break;
        }
    }
}

void macho_add_symbols(struct native_file *file, const char *path, const char *root, symbol_table *functions)
{
    struct macho *macho = (struct macho *)file;
    AUTO(vector_free) symbol_table ranges = {0};
    macho_add_function_ranges(file, &ranges);
    symbol_table_seal(&ranges);
    struct bytes names = macho_read_table(macho, macho->names);
    for (struct cursor symbols = cursor_over(macho_read_table(macho, macho->symbols)); cursor_left(&symbols);) {
        uint32_t name_offset = cursor_u32(&symbols);
        uint8_t type = cursor_u8(&symbols);
        size_t home = (size_t)cursor_u8(&symbols) - 1;
        cursor_u16(&symbols);
        uint64_t start = cursor_u64(&symbols);
        if ((type & TYPE_MASK) != TYPE_IN_SECTION || home >= macho->sections.count)
            continue;
        const struct macho_section *section = &macho->sections.items[home];
        const char *name = holds_code_at(section, start) ? name_at(names, name_offset) : NULL;
        const struct symbol *range = symbol_table_find(&ranges, start);
        bool is_sized = range && range->start == start;
        if (name)
            vector_push(functions, {.start = start,
                                    .end = is_sized ? range->end : section->address + section->size,
                                    .name = name,
                                    .is_sized = is_sized,
                                    .is_local = !(type & TYPE_EXTERNAL)});
    }
}

static uint64_t import_size(const struct macho_section *section)
{
    uint32_t type = section->flags & SECTION_TYPE_MASK;
    return type == SECTION_STUBS                                 ? section->stub_size
           : type == SECTION_SLOTS || type == SECTION_LAZY_SLOTS ? SLOT_SIZE
                                                                 : 0;
}

/* Each stub and slot has an entry in one table, which gives the number of its symbol. */
void macho_add_imports(struct native_file *file, struct arena *arena, symbol_table *functions, symbol_table *slots)
{
    struct macho *macho = (struct macho *)file;
    struct bytes names = macho_read_table(macho, macho->names), symbols = macho_read_table(macho, macho->symbols);
    struct bytes imports = macho_read_table(macho, macho->imports);
    size_t budget = imports.size / sizeof(uint32_t); /* Sections do not share entries, unless the file is damaged. */
    vector_each (section, &macho->sections) {
        uint64_t size = import_size(section);
        struct cursor numbers = cursor_over(imports);
        cursor_take(&numbers, section->first_import * sizeof(uint32_t));
        for (uint64_t i = 0; size && i < section->size / size && cursor_left(&numbers) && budget; i++, budget--) {
            struct cursor symbol = cursor_over(symbols);
            cursor_take(&symbol, (uint64_t)cursor_u32(&numbers) * SYMBOL_SIZE);
            const char *name = cursor_left(&symbol) ? name_at(names, cursor_u32(&symbol)) : NULL;
            uint64_t start = section->address + i * size;
            if ((section->flags & SECTION_TYPE_MASK) == SECTION_STUBS)
                vector_push(functions, {.start = start,
                                        .end = start + size,
                                        .name = name ? arena_format(arena, "%s@stub", name) : NULL,
                                        .is_sized = true});
            else if (name)
                vector_push(slots, {.start = start, .end = start + size, .name = name, .is_sized = true});
        }
    }
    symbol_table_seal(slots);
}
