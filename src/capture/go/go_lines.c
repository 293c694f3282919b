#include "capture/go/go_lines.h"

#include "capture/symbols/frame_set.h"

enum { INLINING_LIMIT = 500, CALLS_TO_TRY = 64 };

struct run {
    uint64_t end;
    int32_t value;
};

typedef VECTOR(struct run) run_vector;

/* A node of a function's inline tree. */
struct call {
    const char *name;
    uint32_t site; /* The instruction at this offset has the file and line of the call, and is in the caller. */
};

struct builder {
    const struct go_table *table;
    uint64_t tree_base;
    struct go_function function;
    struct method_name name;
    run_vector files, lines, calls;
    struct frame_set frames;
    struct map frames_at;
    bool is_damaged;
};

static bool read_call(const struct go_table *table, uint64_t tree_base, const struct go_function *function,
                      int32_t number, struct call *call)
{
    size_t size = table->has_start_lines ? 16 : 20;
    AUTO(buffer_free) struct buffer bytes = {0};
    if (!table->reader.read(table->reader.context, tree_base + function->tree + (uint64_t)number * size, size, &bytes))
        return false;
    struct cursor node = cursor_over(buffer_bytes(&bytes));
    cursor_take(&node, table->has_start_lines ? 4 : 12);
    call->name = go_table_name(table, cursor_u32(&node));
    call->site = cursor_u32(&node);
    return call->name && call->site < function->end - function->start;
}

static run_vector read_runs(const struct go_table *table, const struct go_function *function, uint32_t offset)
{
    run_vector all = {0};
    for (struct go_runs runs = go_runs_start(table, offset);
         runs.end < function->end - function->start && go_runs_next(&runs);)
        vector_push(&all, {.end = runs.end, .value = runs.value});
    return all;
}

static struct run run_at(const run_vector *runs, uint64_t offset)
{
    size_t ended = vector_partition(runs, run, run->end <= offset);
    return ended < runs->count ? runs->items[ended] : (struct run){.end = UINT64_MAX, .value = -1};
}

/* In a real tree, each call has a name, and its site is in a call that comes before it. Zeros would pass for that. */
static bool holds_the_trees(const struct go_table *table, uint64_t tree_base)
{
    size_t tried = 0, with_site = 0;
    for (uint64_t number = 0; number < table->function_count && tried < CALLS_TO_TRY; number++) {
        struct go_function function;
        if (!go_table_function(table, number, &function))
            continue;
        AUTO(vector_free) run_vector calls = read_runs(table, &function, function.call_runs);
        vector_each (run, &calls) {
            struct call call = {0};
            if (run->value >= 0 && (!read_call(table, tree_base, &function, run->value, &call) ||
                                    run_at(&calls, call.site).value >= run->value))
                return false;
            tried += run->value >= 0;
            with_site += call.site > 0;
        }
    }
    return with_site || !tried;
}

uint64_t go_lines_find_tree_base(const struct go_table *table)
{
    for (size_t i = 0; i < COUNT_OF(table->module.tree_bases); i++)
        if (holds_the_trees(table, table->module.tree_bases[i]))
            return table->module.tree_bases[i];
    return 0;
}

/* Returns the chain of frames at an offset. The callers of a call are the same at all its instructions. */
static uint32_t frame_at(struct builder *builder, uint64_t offset, int depth)
{
    uint64_t known = map_get(&builder->frames_at, offset, 0);
    if (known)
        return (uint32_t)known - 1;
    struct method_name name = builder->name;
    uint32_t caller = NO_FRAME;
    int32_t number = run_at(&builder->calls, offset).value;
    if (number >= 0) {
        struct call call;
        builder->is_damaged |=
            depth > INLINING_LIMIT || !read_call(builder->table, builder->tree_base, &builder->function, number, &call);
        if (builder->is_damaged)
            return NO_FRAME;
        name = (struct method_name){.name = call.name};
        caller = frame_at(builder, call.site, depth + 1);
    }
    const char *file = go_table_file(builder->table, &builder->function, run_at(&builder->files, offset).value);
    int32_t line = run_at(&builder->lines, offset).value;
    uint32_t frame = frame_set_add(&builder->frames, caller, name, file, file && line > 0 ? (uint32_t)line : 0);
    map_set(&builder->frames_at, offset, 0, frame + UINT64_C(1));
    return frame;
}

static void add_ranges(struct builder *builder, uint64_t first, uint64_t end, struct line_table *lines)
{
    uint64_t known_end = builder->lines.count ? MIN(end, vector_last(&builder->lines)->end) : 0;
    for (uint64_t at = first; at < known_end && !builder->is_damaged;) {
        line_table_add_range(lines, (uint32_t)(at - first), frame_at(builder, at, 0));
        uint64_t file_end = run_at(&builder->files, at).end, line_end = run_at(&builder->lines, at).end;
        uint64_t call_end = run_at(&builder->calls, at).end;
        at = MIN(MIN(file_end, line_end), call_end);
    }
    if (first < known_end && known_end < end)
        line_table_add_range(lines, (uint32_t)(known_end - first), NO_FRAME);
}

bool go_lines_build(const struct go_table *table, uint64_t tree_base, uint64_t start, uint64_t end,
                    struct method_name name, struct line_table *lines)
{
    struct builder builder = {.table = table, .tree_base = tree_base, .name = name, .frames = {.table = lines}};
    const struct go_function *function = &builder.function;
    bool is_whole = go_table_function(table, go_table_number_at(table, start), &builder.function);
    if (start < function->start || start >= function->end)
        return true;
    if (!is_whole)
        return false;
    builder.files = read_runs(table, function, function->file_runs);
    builder.lines = read_runs(table, function, function->line_runs);
    builder.calls = read_runs(table, function, function->call_runs);
    add_ranges(&builder, start - function->start, end - function->start, lines);
    if (builder.is_damaged)
        line_table_free(lines);
    vector_free(&builder.files);
    vector_free(&builder.lines);
    vector_free(&builder.calls);
    frame_set_free(&builder.frames);
    map_free(&builder.frames_at);
    return !builder.is_damaged;
}
