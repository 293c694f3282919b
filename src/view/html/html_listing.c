#include "view/html/html_listing.h"

#include "analyze/code/text_code.h"
#include "analyze/report/loops.h"
#include "analyze/report/time_kinds.h"
#include "base/text.h"
#include "view/text/text_parts.h"

void html_listing_open(struct html_listing *listing, struct html_view *view, const struct code *code,
                       const offset_list *calls)
{
    *listing = (struct html_listing){view, .calls = calls};
    study_open(&listing->study, view->report->profile, code, false);
    insight_open(&listing->insight, &listing->study, view->report->profile->isa);
}

static int by_offset(const void *left, const void *right)
{
    ORDER_BY(((const struct html_row *)left)->offset, ((const struct html_row *)right)->offset);
    return 0;
}

/* Code that is missing has an instruction only where there are samples. */
static void add_rows_for_calls(struct html_listing *listing)
{
    const disassembly *instructions = &listing->study.instructions;
    vector_each (call, listing->calls) {
        size_t next = disassembly_find(instructions, *call);
        if (next == instructions->count || instructions->items[next].offset != *call)
            vector_push(&listing->rows, {*call, NO_INDEX});
    }
    vector_sort(&listing->rows, by_offset);
}

void html_listing_choose(struct html_listing *listing, bool is_whole, uint32_t before, uint32_t after)
{
    const disassembly *instructions = &listing->study.instructions;
    AUTO(vector_free) VECTOR(size_t) centres = {0};
    AUTO_FREE bool *is_shown = memory_zeroed(instructions->count, sizeof *is_shown);
    vector_each (hit, &listing->study.hits)
        vector_push(&centres, hit->instruction);
    vector_each (call, listing->calls)
        vector_push(&centres, MAX(disassembly_find(instructions, (uint64_t)*call + 1), 1) - 1);
    vector_each (centre, &centres)
        for (size_t i = *centre - MIN(*centre, before); i <= *centre + after && i < instructions->count; i++)
            is_shown[i] = true;
    for (uint32_t i = 0; i < instructions->count; i++)
        if (is_whole || is_shown[i])
            vector_push(&listing->rows, {instructions->items[i].offset, i});
    listing->is_whole = listing->rows.count == instructions->count && !listing->study.code->missing;
    if (listing->study.code->missing)
        add_rows_for_calls(listing);
}

/* What the report did not examine stays so here, or the two would disagree. */
enum time_kind html_listing_time_kind(const struct html_listing *listing, size_t instruction)
{
    const struct code *code = listing->study.code;
    bool is_examined = map_get(&listing->view->report->loops_by_code, code->number, 0);
    return time_kind_of(code, is_examined ? &listing->insight : NULL, (uint32_t)instruction);
}

static struct instruction instruction_of(const struct html_listing *listing, const struct html_row *row)
{
    return row->index == NO_INDEX ? (struct instruction){0} : *insight_instruction(&listing->insight, row->index);
}

/* The offset that it jumps to, plus 1; or 0 if that is not in this code. */
static uint64_t inner_target(const struct code *code, const struct instruction *instruction)
{
    uint64_t offset = instruction->target - code->address;
    return instruction->has_target && instruction->flow != FLOW_CALL && offset < code->size ? offset + 1 : 0;
}

/* A tab parts the mnemonic from the operands. The page spells the target of a jump within the code. */
static char *text_of(const struct html_listing *listing, const struct html_row *row, enum syntax syntax)
{
    const struct code *code = listing->study.code;
    struct instruction instruction = instruction_of(listing, row);
    struct buffer out = {0};
    if (code->missing)
        return buffer_text(&out);
    struct instruction_text text =
        code->bytes.size ? isa_text(listing->insight.isa, &instruction, code->bytes.data + row->offset, syntax)
                         : text_code_at(&listing->study.remarks, row->offset);
    if (inner_target(code, &instruction)) {
        char *last = strrchr(text.operands, ' ');
        *(last ? last + 1 : text.operands) = 0;
    }
    text_add_printable(&out, text.mnemonic, false);
    buffer_print(&out, out.size ? "\t" : "");
    text_add_printable(&out, text.operands, false);
    return buffer_text(&out);
}

static void write_texts(const struct html_listing *listing)
{
    struct json *json = &listing->view->json;
    struct bytes bytes = listing->study.code->bytes;
    AUTO(buffer_free) struct buffer hex = {0};
    AUTO(vector_free) VECTOR(char *) texts = {0};
    json_open(json, "att", '[');
    vector_each (row, &listing->rows) {
        for (size_t i = 0; bytes.size && i < instruction_of(listing, row).length; i++)
            buffer_printf(&hex, "%02x", bytes.data[row->offset + i]);
        vector_push(&texts, text_of(listing, row, SYNTAX_ATT));
        json_string(json, NULL, *vector_last(&texts));
    }
    json_close(json, ']');
    json_open(json, "intel", '[');
    for (size_t i = 0; i < texts.count; i++) {
        AUTO_FREE char *text = text_of(listing, &listing->rows.items[i], SYNTAX_INTEL);
        json_string(json, NULL, text_equal(text, texts.items[i]) ? "" : text);
        free(texts.items[i]);
    }
    json_close(json, ']');
    json_string(json, "bytes", buffer_text(&hex));
}

/* Only whole code has its loops, since a fold would hide what is not there. */
static void write_loops(const struct html_listing *listing)
{
    struct json *json = &listing->view->json;
    const struct hot_loop *loops = loops_describe(listing->view->report, &listing->insight);
    json_open(json, "loops", '[');
    for (const struct hot_loop *loop = loops; loop < loops + listing->insight.graph.loops.count; loop++) {
        AUTO(buffer_free) struct buffer summary = {0};
        text_add_loop_shape(&summary, loop);
        json_open(json, NULL, '{');
        json_integer(json, "parent", loop->parent ? (uint64_t)(loop->parent - loops) + 1 : 0);
        json_integer(json, "start", loop->start);
        json_string(json, "summary", buffer_text(&summary));
        json_close(json, '}');
    }
    json_close(json, ']');
}

void html_listing_write(struct html_listing *listing)
{
    struct html_view *view = listing->view;
    const struct code *code = listing->study.code;
    struct html_table columns = {{"gap", "length", "target", "frame", "loop"}};
    struct html_table notes = {{"noteRow", "noteKind", "noteText"}};
    uint32_t end = 0;
    vector_each (row, &listing->rows) {
        struct instruction instruction = instruction_of(listing, row);
        uint32_t loop = listing->is_whole ? insight_block(&listing->insight, row->index)->loop : NO_INDEX;
        uint32_t gap = row->offset - MIN(end, row->offset);
        uint32_t next = row == vector_last(&listing->rows) ? UINT32_MAX : row[1].offset;
        uint32_t length = MIN(instruction.length, next - row->offset);
        uint64_t index = html_table_add(&columns, gap, length, inner_target(code, &instruction),
                                        html_frame(view, code, origins_at(view->report->origins, code, row->offset)),
                                        loop == NO_INDEX ? 0 : loop + 1);
        const struct finding *finding = row->index == NO_INDEX ? NULL : listing->insight.each[row->index].findings;
        for (; finding; finding = finding->next)
            html_table_add(&notes, index, finding->kind, html_string(view, finding->text));
        end = row->offset + length;
    }
    json_boolean(&view->json, "isWhole", listing->is_whole);
    if (listing->is_whole)
        write_loops(listing);
    json_open(&view->json, "rows", '{');
    html_table_write_members(&view->json, &columns);
    html_table_write_members(&view->json, &notes);
    write_texts(listing);
    json_close(&view->json, '}');
}

void html_listing_close(struct html_listing *listing)
{
    insight_close(&listing->insight);
    study_close(&listing->study);
    vector_free(&listing->rows);
}
