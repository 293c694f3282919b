/* The input is the sections of a binary, of its supplement and of a split file, each after its size in two bytes. */
#include "fuzz.h"

#include "capture/dwarf/dwarf_lines.h"
#include "capture/dwarf/dwarf_package.h"

enum { FILE_COUNT = 3, CODE_START = 0x1000, CODE_END = 0x1200, STEP = 16 };

static const char *find_split(void *context, struct split_reference reference, struct dwarf_sections *sections)
{
    *sections = *(const struct dwarf_sections *)context;
    dwarf_package_narrow(sections, reference.id);
    return dwarf_sections_have_split(sections, reference.id) ? NULL : "it is not there";
}

static void build_lines(struct dwarf_index *index, struct address_range range, const char *name)
{
    AUTO(line_table_free) struct line_table table = {0}, decoded = {0};
    AUTO(buffer_free) struct buffer encoded = {0};
    dwarf_lines_build(index, &(struct code_symbol){.range = range, .name = {.name = name}, .has_aliases = true},
                      &table);
    line_table_encode(&encoded, &table);
    REQUIRE(line_table_decode(buffer_bytes(&encoded), &decoded));
    REQUIRE(!table.ranges.count || vector_last(&table.ranges)->offset < range.end - range.start);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Each section is a block of its own, so that AddressSanitizer sees a read past its end. */
    struct dwarf_sections files[FILE_COUNT];
    struct cursor input = cursor_over((struct bytes){.data = data, .size = size});
    for (size_t i = 0; i < (size_t)FILE_COUNT * SECTION_COUNT; i++) {
        struct bytes section = cursor_take(&input, cursor_u16(&input));
        section.data = section.size ? memory_copy(section.data, section.size) : NULL;
        files[i / SECTION_COUNT].of[i % SECTION_COUNT] = section;
    }
    struct dwarf_index *index =
        dwarf_index_new(&(struct dwarf_source){.sections = files[0],
                                               .supplement = files[1].of[SECTION_STR].size ? &files[1] : NULL,
                                               .code = {.start = CODE_START, .end = CODE_END},
                                               .find_split = find_split,
                                               .context = &files[2]});
    for (uint64_t address = CODE_START; address < CODE_END; address += STEP) {
        struct dwarf_function found = dwarf_index_find_at(index, address);
        const char *name = found.has_entry ? dwarf_names_symbol_of(dwarf_index_names(index), &found.entry) : NULL;
        build_lines(index, name ? found.range : (struct address_range){.start = address, .end = address + STEP},
                    name ? name : "main");
    }
    dwarf_index_free(index);
    for (size_t i = 0; i < (size_t)FILE_COUNT * SECTION_COUNT; i++)
        free((void *)files[i / SECTION_COUNT].of[i % SECTION_COUNT].data);
    return 0;
}
