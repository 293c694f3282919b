#include "capture/dwarf/dwarf_lines.h"

#include "base/range_map.h"
#include "capture/dwarf/dwarf_ranges.h"
#include "capture/symbols/frame_set.h"

#include <dwarf.h>

/* A scope is the function itself, or one call that was inlined into it. */
struct scope {
    struct method_name name;
    uint32_t caller; /* This is the number of the frame that made the call. */
};

struct builder {
    struct dwarf_index *index;
    struct dwarf_function function;
    struct address_range range;
    uint64_t done; /* The table covers the code up to here. */
    struct frame_set frames;
    struct arena arena;
    struct range_map scopes;
};

static struct scope *add_call(struct builder *builder, const struct dwarf_entry *call, const struct scope *caller)
{
    struct scope *scope = arena_zeroed(&builder->arena, 1, sizeof *scope);
    scope->name = dwarf_names_of(dwarf_index_names(builder->index), call);
    const char *file = dwarf_index_file_of(builder->index, call);
    scope->caller = frame_set_add(&builder->frames, caller->caller, caller->name, file,
                                  file ? (uint32_t)call->values[ATTRIBUTE_LINE].number : 0);
    AUTO(vector_free) dwarf_spans spans = {0};
    dwarf_ranges_add(call, (struct address_range){.end = UINT64_MAX}, 0, &spans);
    vector_each (span, &spans)
        range_map_set(&builder->scopes, span->range.start, span->range.end, scope);
    return scope;
}

/* Inner calls are painted last, so each address ends up with its innermost scope. */
static void paint_calls(struct builder *builder, const struct scope *outermost)
{
    const struct scope *scopes[DWARF_NESTING_LIMIT + 1] = {outermost};
    struct dwarf_walk walk = {.entry = builder->function.entry};
    for (bool descends = true; dwarf_walk_next(&walk, descends);) {
        uint64_t tag = walk.entry.tag;
        const struct scope *around = scopes[walk.depth - 1];
        scopes[walk.depth] = tag == DW_TAG_inlined_subroutine ? add_call(builder, &walk.entry, around) : around;
        descends = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block;
    }
}

/* Returns the index of the first row at or above an address, or else of the row that ends the sequence. */
static size_t first_row_from(const line_sequence *rows, uint64_t address)
{
    return array_partition(rows->items, rows->count - 1, row, row->address < address);
}

static const line_sequence *rows_of(const struct builder *builder, const struct dwarf_span *sequence)
{
    return &builder->function.lines->sequences.items[sequence->value];
}

static const char *path_of(const struct builder *builder, const struct line_row *row)
{
    return line_program_path(builder->function.lines, &dwarf_index_names(builder->index)->arena, row->file);
}

static bool have_same_rows(const line_sequence *a, const line_sequence *b)
{
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

static bool any_compete(const struct builder *builder, const dwarf_spans *sequences)
{
    for (const struct dwarf_span *span = sequences->items; span && span < vector_last(sequences); span++)
        if (span[1].range.start < span->range.end &&
            !have_same_rows(rows_of(builder, span), rows_of(builder, span + 1)))
            return true;
    return false;
}

/*
 * Tells how far below a declaration a sequence's nearest row is. Half a line is added unless that row opens the
 * function, because a caller that inlined the function has its rows too.
 */
static uint64_t half_lines_below(const struct builder *builder, const line_sequence *rows, const char *file,
                                 uint64_t declared)
{
    uint64_t nearest = UINT64_MAX;
    size_t first = first_row_from(rows, builder->range.start);
    for (size_t i = first; i + 1 < rows->count && rows->items[i].address < builder->range.end; i++)
        if (rows->items[i].line >= declared && path_of(builder, &rows->items[i]) == file)
            nearest = MIN(nearest, 2 * (rows->items[i].line - declared) + (i > first));
    return nearest;
}

/*
 * Functions that the linker folded into one each keep a sequence at its address. A function's own sequence is the one
 * that comes nearest to its declaration. Returns NULL if that cannot be told.
 */
static const struct dwarf_span *own_sequence(const struct builder *builder, const dwarf_spans *sequences)
{
    struct dwarf_entry with_line = builder->function.entry, with_file = with_line;
    if (!builder->function.has_entry || !dwarf_entry_inherit(&with_line, ATTRIBUTE_LINE) ||
        !dwarf_entry_inherit(&with_file, ATTRIBUTE_FILE))
        return NULL;
    const char *file = dwarf_index_file_of(builder->index, &with_file);
    uint64_t nearest = UINT64_MAX;
    const struct dwarf_span *own = NULL;
    vector_each (sequence, sequences) {
        const line_sequence *rows = rows_of(builder, sequence);
        uint64_t distance = half_lines_below(builder, rows, file, with_line.values[ATTRIBUTE_LINE].number);
        if (distance < nearest)
            own = sequence;
        else if (distance == nearest && own && !have_same_rows(rows, rows_of(builder, own)))
            own = NULL;
        nearest = MIN(nearest, distance);
    }
    return own;
}

/* Gives a line to the code from where the table ends up to `end`. Code without one may still be in an inlined call. */
static void extend_table(struct builder *builder, uint64_t end, const char *path, uint32_t line)
{
    while (builder->done < MIN(end, builder->range.end)) {
        const struct range *painted = range_map_first(&builder->scopes, builder->done, end);
        const struct scope *scope = painted->value;
        bool is_unknown = !path && scope->caller == NO_FRAME;
        line_table_add_range(
            builder->frames.table, (uint32_t)(builder->done - builder->range.start),
            is_unknown ? NO_FRAME : frame_set_add(&builder->frames, scope->caller, scope->name, path, path ? line : 0));
        builder->done = MIN(painted->end, end);
    }
}

/*
 * A row lasts until the next, so code that has none of its own lies under the last row of the function before. Such a
 * row is left out.
 */
static void add_sequence(struct builder *builder, const line_sequence *rows)
{
    const struct dwarf_function *function = &builder->function;
    size_t first = first_row_from(rows, builder->range.start);
    if (first && function->has_entry && function->range.start < builder->range.start)
        first--;
    extend_table(builder, rows->items[first].address, NULL, 0);
    for (size_t i = first; i + 1 < rows->count && builder->done < builder->range.end; i++)
        extend_table(builder, rows->items[i + 1].address, path_of(builder, &rows->items[i]), rows->items[i].line);
}

/*
 * DWARF often spells a name in another way than the symbol does, so a difference counts only where several functions
 * may share the code. A C library's reserved name is that of the same function, and the symbol is the public one.
 */
static struct method_name outermost_name(const struct builder *builder, struct method_name symbol, bool may_be_folded)
{
    struct dwarf_names *names = dwarf_index_names(builder->index);
    const struct dwarf_function *function = &builder->function;
    if (!may_be_folded || !function->has_entry || function->is_named_alike)
        return symbol;
    const char *own = dwarf_names_symbol_of(names, &function->entry);
    return own && (*own != '_' || symbol_is_mangled(own)) ? dwarf_names_of(names, &function->entry) : symbol;
}

/* Returns false if the function's lines cannot be told from those of others. */
static bool add_lines(struct builder *builder, const struct code_symbol *symbol)
{
    AUTO(vector_free) dwarf_spans sequences = dwarf_spans_overlapping(&builder->function.lines->spans, builder->range);
    bool has_rivals = any_compete(builder, &sequences);
    if (has_rivals) {
        const struct dwarf_span *own = own_sequence(builder, &sequences);
        if (!own)
            return false;
        sequences.items[0] = *own;
        sequences.count = 1;
    }
    struct scope outermost = {.name = outermost_name(builder, symbol->name, has_rivals || symbol->has_aliases),
                              .caller = NO_FRAME};
    range_map_set(&builder->scopes, builder->range.start, builder->range.end, &outermost);
    if (builder->function.has_entry)
        paint_calls(builder, &outermost);
    vector_each (sequence, &sequences)
        add_sequence(builder, rows_of(builder, sequence));
    extend_table(builder, builder->range.end, NULL, 0);
    return true;
}

struct dwarf_shortfall dwarf_lines_build(struct dwarf_index *index, const struct code_symbol *symbol,
                                         struct line_table *table)
{
    struct builder builder = {.index = index,
                              .function = dwarf_index_find(index, symbol->range, symbol->name),
                              .range = symbol->range,
                              .done = symbol->range.start,
                              .frames = {.table = table}};
    struct dwarf_shortfall shortfall = {.split_problem = builder.function.split_problem};
    shortfall.is_folded = builder.function.lines && !add_lines(&builder, symbol);
    shortfall.faults = dwarf_index_faults(index);
    /* A section that was removed explains the failed reads, but of real damage nothing says how far it goes. */
    if (shortfall.faults.is_damaged && !shortfall.faults.missing_section)
        line_table_free(table);
    frame_set_free(&builder.frames);
    range_map_free(&builder.scopes);
    arena_free(&builder.arena);
    return shortfall;
}
