#include "capture/elf/dwarf_lines.h"

#include "base/range_map.h"
#include "recording/line_table.h"

#include <dwarf.h>

/* A scope is the function itself, or one call that was inlined into it. */
struct scope {
    struct method_name name;
    uint32_t caller; /* This is the number of the frame that made the call. */
};

struct builder {
    struct dwarf_index *index;
    struct dwarf_entries entries;
    struct line_table *table;
    struct arena arena;
    struct range_map scopes;
    struct map methods, frames;
};

static uint32_t frame_for(struct builder *builder, const struct scope *scope, const char *file, uint32_t line)
{
    struct line_table *table = builder->table;
    file = dwarf_index_path(builder->index, &builder->entries.unit, file);
    uint64_t identity = hash_bytes(&scope->name, sizeof scope->name);
    uint64_t method = map_get(&builder->methods, identity, (uintptr_t)file);
    if (!method) {
        vector_push(&table->methods, {.name = scope->name.name, .signature = scope->name.signature, .file = file});
        map_set(&builder->methods, identity, (uintptr_t)file, method = table->methods.count);
    }
    uint64_t frame = map_get(&builder->frames, method << 32 | line, scope->caller);
    if (!frame) {
        vector_push(&table->frames, {.caller = scope->caller, .method = (uint32_t)method - 1, .line = line, .bci = -1});
        map_set(&builder->frames, method << 32 | line, scope->caller, frame = table->frames.count);
    }
    return (uint32_t)frame - 1;
}

static uint32_t frame_of_call(struct builder *builder, const struct scope *caller, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file_number = 0, line = 0;
    Dwarf_Die unit;
    Dwarf_Files *files;
    const char *file = NULL;
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file_number) == 0 &&
        dwarf_diecu(call, &unit, NULL, NULL) && dwarf_getsrcfiles(&unit, &files, NULL) == 0)
        file = dwarf_filesrc(files, file_number, NULL, NULL);
    return frame_for(builder, caller, file, (uint32_t)line);
}

/* Inner calls are painted last, so each address ends up with its innermost scope. */
static void paint_scopes(struct builder *builder, Dwarf_Die *parent, struct scope *outer, int depth)
{
    Dwarf_Die entry;
    if (depth > DWARF_NESTING_LIMIT || dwarf_child(parent, &entry))
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
            paint_scopes(builder, &entry, outer, depth + 1);
        if (tag != DW_TAG_inlined_subroutine)
            continue;
        struct scope *scope = arena_zeroed(&builder->arena, 1, sizeof *scope);
        *scope = (struct scope){.name = dwarf_index_name(builder->index, &entry),
                                .caller = frame_of_call(builder, outer, &entry)};
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;)
            range_map_set(&builder->scopes, start, end, scope);
        paint_scopes(builder, &entry, scope, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static Dwarf_Addr row_address(Dwarf_Lines *rows, size_t number)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows, number), &address);
    return address;
}

static size_t rows_at_or_below(Dwarf_Lines *rows, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (row_address(rows, middle) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static uint32_t frame_of_row(struct builder *builder, const struct scope *scope, Dwarf_Line *row)
{
    bool ends_sequence = true;
    int line = 0;
    if (!row || dwarf_lineendsequence(row, &ends_sequence) || ends_sequence || dwarf_lineno(row, &line))
        return NO_FRAME;
    return frame_for(builder, scope, dwarf_linesrc(row, NULL, NULL), (uint32_t)line);
}

static void build_table(struct dwarf_index *index, uint64_t start, uint64_t end, struct method_name name,
                        struct line_table *table)
{
    struct builder builder = {.index = index, .table = table};
    Dwarf_Lines *rows;
    size_t count;
    if (!dwarf_index_find(index, start, &builder.entries) || dwarf_getsrclines(&builder.entries.unit, &rows, &count))
        return;
    struct scope outermost = {.name = name, .caller = NO_FRAME};
    range_map_set(&builder.scopes, start, end, &outermost);
    if (builder.entries.has_function)
        paint_scopes(&builder, &builder.entries.function, &outermost, 0);

    size_t passed = rows_at_or_below(rows, count, start);
    for (uint64_t at = start; at < end;) {
        while (passed < count && row_address(rows, passed) <= at)
            passed++;
        const struct range *scope = range_map_first(&builder.scopes, at, end);
        Dwarf_Line *row = passed ? dwarf_onesrcline(rows, passed - 1) : NULL;
        line_table_add_range(table, (uint32_t)(at - start), frame_of_row(&builder, scope->value, row));
        at = MIN(scope->end, passed < count ? row_address(rows, passed) : end);
    }
    range_map_free(&builder.scopes);
    map_free(&builder.methods);
    map_free(&builder.frames);
    arena_free(&builder.arena);
}

void dwarf_lines_store(struct dwarf_index *index, struct writer *writer, uint64_t code, uint64_t start, uint64_t end,
                       struct method_name name)
{
    AUTO(line_table_free) struct line_table table = {0};
    AUTO(buffer_free) struct buffer encoded = {0};
    build_table(index, start, end, name, &table);
    line_table_encode(&encoded, &table);
    if (table.ranges.count && encoded.size < FRAME_SIZE_LIMIT / 2)
        writer_add(writer, &(struct record){.type = RECORD_CODE_LINES,
                                            .code_lines = {.code = code, .table = buffer_bytes(&encoded)}});
}
