#include "capture/dwarf/dwarf_line_program.h"

#include "base/text.h"

#include <dwarf.h>

struct machine {
    struct line_program *program;
    const struct dwarf_unit *unit;
    struct address_range code;
    struct dwarf_encoding encoding;
    uint8_t instruction_size, line_range, first_special;
    int8_t line_base;
    struct bytes operand_counts;
    struct line_row row;
    line_sequence sequence;
    bool runs_backwards;
};

static bool read_old_file(struct line_program *program, struct cursor *cursor)
{
    const char *name = cursor_string(cursor);
    if (!*name)
        return false;
    vector_push(&program->files, {.name = name, .folder = cursor_varint(cursor)});
    cursor_varint(cursor);
    cursor_varint(cursor);
    return true;
}

/* Before version 5, both lists count from 1. */
static void read_old_lists(struct line_program *program, struct cursor *header)
{
    vector_push(&program->folders, "");
    for (const char *folder; *(folder = cursor_string(header));)
        vector_push(&program->folders, folder);
    vector_push(&program->files, {0});
    while (read_old_file(program, header)) {
    }
}

static struct line_file read_list_item(const struct machine *machine, struct cursor *header, struct cursor formats,
                                       uint8_t format_count)
{
    struct line_file item = {0};
    for (uint8_t i = 0; i < format_count; i++) {
        uint64_t content = cursor_varint(&formats);
        struct dwarf_value value = dwarf_read_value(header, machine->encoding, cursor_varint(&formats));
        if (content == DW_LNCT_path)
            item.name = dwarf_unit_string(machine->unit, value);
        else if (content == DW_LNCT_directory_index)
            item.folder = value.number;
    }
    return item;
}

static void read_list(const struct machine *machine, struct cursor *header, bool has_folders)
{
    uint8_t format_count = cursor_u8(header);
    struct cursor formats = *header;
    for (int i = 0; i < 2 * format_count; i++)
        cursor_varint(header);
    for (size_t left = cursor_count(header, 1); left; left--) {
        struct line_file item = read_list_item(machine, header, formats, format_count);
        if (has_folders)
            vector_push(&machine->program->folders, item.name);
        else
            vector_push(&machine->program->files, item);
    }
}

/* Leaves the cursor at the first instruction. */
static void read_header(struct machine *machine, struct cursor *cursor)
{
    struct dwarf_encoding *encoding = &machine->encoding;
    encoding->version = cursor_u16(cursor);
    if (encoding->version >= 5)
        cursor_u16(cursor);
    struct cursor header = cursor_over(cursor_take(cursor, cursor_uint(cursor, encoding->offset_size)));
    machine->instruction_size = cursor_u8(&header);
    cursor_take(&header, encoding->version >= 4 ? 2 : 1);
    machine->line_base = (int8_t)cursor_u8(&header);
    machine->line_range = cursor_u8(&header);
    machine->first_special = cursor_u8(&header);
    machine->operand_counts = cursor_take(&header, machine->first_special - 1U);
    if (encoding->version >= 5) {
        read_list(machine, &header, true);
        read_list(machine, &header, false);
    } else {
        read_old_lists(machine->program, &header);
    }
    cursor->failed |= header.failed || !machine->line_range || encoding->version < 2 || encoding->version > 5;
}

static void add_row(struct machine *machine)
{
    machine->runs_backwards |=
        machine->sequence.count && vector_last(&machine->sequence)->address > machine->row.address;
    vector_push(&machine->sequence, machine->row);
}

static void end_sequence(struct machine *machine)
{
    add_row(machine);
    struct line_program *program = machine->program;
    struct address_range range = {.start = machine->sequence.items[0].address, .end = machine->row.address};
    bool is_live = address_range_holds(machine->code, range.start);
    machine->unit->file->faults->is_damaged |= is_live && machine->runs_backwards;
    if (is_live && !machine->runs_backwards && range.start < range.end) {
        vector_push(&program->spans, {.range = range, .value = program->sequences.count});
        vector_push(&program->sequences, machine->sequence);
        machine->sequence = (line_sequence){0};
    }
    machine->sequence.count = 0;
    machine->runs_backwards = false;
    machine->row = (struct line_row){.file = 1, .line = 1};
}

static void run_extended(struct machine *machine, struct bytes bytes)
{
    struct cursor operands = cursor_over(bytes);
    uint8_t opcode = cursor_u8(&operands);
    if (opcode == DW_LNE_end_sequence)
        end_sequence(machine);
    else if (opcode == DW_LNE_set_address)
        machine->row.address = cursor_uint(&operands, MIN(cursor_left(&operands), sizeof(uint64_t)));
    else if (opcode == DW_LNE_define_file)
        read_old_file(machine->program, &operands);
}

static void advance(struct machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->instruction_size;
}

static void run_instruction(struct machine *machine, struct cursor *cursor)
{
    uint8_t opcode = cursor_u8(cursor);
    if (opcode >= machine->first_special) {
        int step = opcode - machine->first_special;
        advance(machine, (uint64_t)(step / machine->line_range));
        machine->row.line += (uint32_t)(machine->line_base + step % machine->line_range);
        add_row(machine);
        return;
    }
    switch (opcode) {
    case 0:
        run_extended(machine, cursor_blob(cursor));
        break;
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        advance(machine, cursor_varint(cursor));
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)dwarf_read_signed(cursor);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)cursor_varint(cursor);
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (uint64_t)((UINT8_MAX - machine->first_special) / machine->line_range));
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.address += cursor_u16(cursor);
        break;
    default:
        for (int left = machine->operand_counts.data[opcode - 1]; left; left--)
            cursor_varint(cursor);
    }
}

void line_program_read(struct line_program *program, const struct dwarf_unit *unit, uint64_t offset,
                       struct address_range code)
{
    struct machine machine = {
        .program = program, .unit = unit, .code = code, .encoding = unit->encoding, .row = {.file = 1, .line = 1}};
    struct cursor section = dwarf_file_cursor(unit->file, SECTION_LINE, offset);
    struct cursor cursor = dwarf_take_contribution(&section, &machine.encoding.offset_size);
    read_header(&machine, &cursor);
    while (cursor_left(&cursor))
        run_instruction(&machine, &cursor);
    unit->file->faults->is_damaged |= cursor.failed;
    vector_free(&machine.sequence);
    dwarf_spans_seal(&program->spans);
    /* From version 5 on, the first folder should repeat the build's. */
    const char **first = machine.encoding.version >= 5 && program->folders.count ? program->folders.items : NULL;
    if (first && (!program->build_folder || text_equal(*first, program->build_folder))) {
        program->build_folder = *first;
        *first = "";
    }
}

static void add_component(struct buffer *path, const char *component)
{
    if (!component || !*component)
        return;
    if (*component == '/')
        path->size = 0;
    else if (path->size && path->data[path->size - 1] != '/')
        buffer_add_byte(path, '/');
    buffer_print(path, component);
}

const char *line_program_path(struct line_program *program, struct arena *arena, uint64_t file)
{
    struct line_file *source = file < program->files.count ? &program->files.items[file] : NULL;
    if (!source || !source->name || source->folder >= program->folders.count)
        return NULL;
    if (!source->path) {
        AUTO(buffer_free) struct buffer path = {0};
        add_component(&path, program->build_folder);
        add_component(&path, program->folders.items[source->folder]);
        add_component(&path, source->name);
        source->path = arena_intern(arena, buffer_text(&path));
    }
    return source->path;
}

void line_program_free(struct line_program *program)
{
    vector_each (sequence, &program->sequences)
        vector_free(sequence);
    vector_free(&program->sequences);
    vector_free(&program->spans);
    vector_free(&program->folders);
    vector_free(&program->files);
}
