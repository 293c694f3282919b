#include "capture/elf/elf_frame_rules.h"

#include "capture/elf/debug_sections.h"

#include <dwarf.h>

/* A loader's or a program's first function has no caller, and not always a table that says so. */
enum { ENTRY_CODE_SIZE = 64 };

/* libdw would read and unpack all of a file's DWARF. So it gets a file that holds nothing but this one section. */
static struct elf_file *wrap_section(const struct elf_file *file, struct bytes contents)
{
    static const char names[] = "\0.debug_frame";
    struct {
        Elf64_Ehdr file;
        Elf64_Shdr sections[3];
    } head = {.sections = {[1] = {.sh_type = SHT_STRTAB, .sh_offset = sizeof head, .sh_size = sizeof names},
                           [2] = {.sh_name = 1,
                                  .sh_type = SHT_PROGBITS,
                                  .sh_offset = sizeof head + sizeof names,
                                  .sh_size = contents.size}}};
    if (!contents.size || !gelf_getehdr(file->elf, &head.file))
        return NULL;
    head.file.e_phoff = head.file.e_phnum = 0;
    head.file.e_shoff = sizeof head.file;
    head.file.e_shentsize = sizeof *head.sections;
    head.file.e_shnum = COUNT_OF(head.sections);
    head.file.e_shstrndx = 1;
    AUTO(buffer_free) struct buffer image = {0};
    buffer_add(&image, &head, sizeof head);
    buffer_add(&image, names, sizeof names);
    buffer_add(&image, contents.data, contents.size);
    return elf_file_from_bytes(buffer_bytes(&image));
}

static void open_debug_table(struct elf_frame_rules *rules, const struct elf_file *file)
{
    AUTO(debug_sections_free) struct debug_sections sections = {0};
    rules->has_tried_debug = true;
    rules->debug_holder = wrap_section(file, debug_sections_read_other(&sections, file, ".debug_frame"));
    rules->debug_reader = rules->debug_holder ? dwarf_begin_elf(rules->debug_holder->elf, DWARF_C_READ, NULL) : NULL;
    rules->debug = dwarf_getcfi(rules->debug_reader);
}

static Dwarf_Frame *find_row(struct elf_frame_rules *rules, const struct elf_file *file, uint64_t address)
{
    Dwarf_Frame *row;
    if (!rules->has_tried_loaded)
        rules->loaded = dwarf_getcfi_elf(file->elf);
    rules->has_tried_loaded = true;
    if (dwarf_cfi_addrframe(rules->loaded, address, &row) == 0)
        return row;
    if (!rules->has_tried_debug)
        open_debug_table(rules, file);
    return dwarf_cfi_addrframe(rules->debug, address, &row) == 0 ? row : NULL;
}

/* libdw gives every rule as an expression. The usual ones are taken back to a base and an offset, which are faster. */
static struct rule_value value_of(struct arena *arena, const Dwarf_Op *operations, size_t count)
{
    struct rule_value value = {.base = NO_DWARF_REGISTER, .is_in_memory = true};
    if (operations[count - 1].atom == DW_OP_stack_value) {
        value.is_in_memory = false;
        count--;
    }
    uint8_t first = operations->atom;
    if (first == DW_OP_call_frame_cfa && (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst))) {
        value.offset = count == 2 ? (int64_t)operations[1].number : 0;
    } else if (count == 1 && (first == DW_OP_regx || first == DW_OP_bregx) && operations->number < PROGRAM_COUNTER) {
        value.base = (uint8_t)operations->number;
        value.offset = first == DW_OP_bregx ? (int64_t)operations->number2 : 0;
        value.is_in_memory &= first == DW_OP_bregx;
    } else {
        struct rule_operation *copies = arena_zeroed(arena, count + 1, sizeof *copies);
        for (size_t i = 0; i < count; i++)
            copies[i] = (struct rule_operation){
                .code = operations[i].atom, .first = operations[i].number, .second = operations[i].number2};
        value.expression = (struct rule_expression){.operations = copies, .count = MAX(count, 1)};
    }
    return value;
}

static bool convert(Dwarf_Frame *row, const struct call_convention *convention, struct arena *arena,
                    struct frame_rule *rule)
{
    Dwarf_Op room[3], *operations;
    size_t count, saved_count = 0;
    *rule = (struct frame_rule){0};
    int return_column = dwarf_frame_info(row, NULL, NULL, &rule->is_signal_frame);
    if (return_column < 0 || dwarf_frame_cfa(row, &operations, &count) || !count)
        return false;
    rule->frame_address = value_of(arena, operations, count);
    struct rule_value saved[THREAD_REGISTER_COUNT];
    for (uint8_t number = 0; number < (uint8_t)PROGRAM_COUNTER; number++) {
        bool is_return = number == convention->return_column;
        if (!is_return && !(convention->callee_saved >> number & 1) && number != convention->stack_pointer)
            continue;
        if (dwarf_frame_register(row, is_return ? return_column : number, room, &operations, &count))
            return false;
        /* With no operations, a pointer means that the register is undefined, and NULL that it is unchanged. */
        rule->is_outermost |= is_return && !count && operations;
        if (!count)
            continue;
        saved[saved_count] = value_of(arena, operations, count);
        saved[saved_count++].number = number;
    }
    rule->saved = arena_copy(arena, saved, saved_count * sizeof *saved);
    rule->saved_count = saved_count;
    return true;
}

bool elf_frame_rules_find(struct elf_frame_rules *rules, const struct elf_file *file, uint64_t address,
                          struct arena *arena, struct frame_rule *rule)
{
    const struct call_convention *convention = call_convention_find(elf_file_isa(file));
    GElf_Ehdr header;
    if (!convention || !gelf_getehdr(file->elf, &header))
        return false;
    AUTO_FREE Dwarf_Frame *row = find_row(rules, file, address);
    if (row)
        return convert(row, convention, arena, rule);
    *rule = (struct frame_rule){.is_outermost = true};
    /* A library's entry point is merely the start of its code, but the loader has a real one. */
    return header.e_entry && address - header.e_entry < ENTRY_CODE_SIZE && !elf_file_section(file, ".init", NULL);
}

void elf_frame_rules_free(struct elf_frame_rules *rules)
{
    if (rules->loaded)
        dwarf_cfi_end(rules->loaded);
    dwarf_end(rules->debug_reader);
    elf_file_free(rules->debug_holder);
}
