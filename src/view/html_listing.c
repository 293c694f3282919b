#include "view/html_listing.h"

#include "base/text.h"

static int by_offset(const void *left, const void *right)
{
    ORDER_BY(((const struct decoded *)left)->offset, ((const struct decoded *)right)->offset);
    return 0;
}

void html_listing_open(struct html_listing *listing, struct html_view *view, const struct code *code,
                       const offset_list *calls)
{
    *listing = (struct html_listing){view, .calls = calls};
    study_open(&listing->study, view->report->profile, code, false);
}

void html_listing_choose(struct html_listing *listing, bool is_whole, uint32_t before, uint32_t after)
{
    const disassembly *instructions = &listing->study.instructions;
    AUTO(vector_free) offset_list centres = {0};
    AUTO_FREE bool *is_shown = memory_zeroed(instructions->count, sizeof *is_shown);
    vector_each (hit, &listing->study.hits)
        vector_push(&centres, hit->instruction);
    vector_each (call, listing->calls)
        vector_push(&centres, (uint32_t)MAX(disassembly_find(instructions, (uint64_t)*call + 1), 1) - 1);
    vector_each (centre, &centres)
        for (size_t i = *centre - MIN(*centre, before); i <= *centre + after && i < instructions->count; i++)
            is_shown[i] = true;
    for (uint32_t i = 0; i < instructions->count; i++)
        if (is_whole || is_shown[i])
            vector_push(&listing->rows, i);
    listing->is_whole = listing->rows.count == instructions->count && !listing->study.code->missing;
}

const char *html_listing_work(const struct html_listing *listing, size_t instruction)
{
    return "work";
}

/* The offset that it jumps to, plus 1; or 0 if that is not in this code. */
static uint64_t inner_target(const struct code *code, const struct instruction *instruction)
{
    uint64_t offset = instruction->target - code->address;
    return instruction->has_target && instruction->flow != FLOW_CALL && offset < code->size ? offset + 1 : 0;
}

/* A tab parts the mnemonic from the operands. The page spells the target of a jump within the code. */
static char *text_of(const struct html_listing *listing, const struct decoded *decoded, enum syntax syntax)
{
    const struct code *code = listing->study.code;
    if (code->missing)
        return string_copy("");
    struct instruction_text text = isa_text(listing->view->report->profile->isa, &decoded->instruction,
                                            code->bytes.data + decoded->offset, syntax);
    if (inner_target(code, &decoded->instruction)) {
        char *last = strrchr(text.operands, ' ');
        *(last ? last + 1 : text.operands) = 0;
    }
    return string_format("%s\t%s", text.mnemonic, text.operands);
}

static void write_texts(const struct html_listing *listing, const disassembly *rows)
{
    struct json *json = &listing->view->json;
    AUTO(buffer_free) struct buffer hex = {0};
    json_open(json, "bytes", '[');
    vector_each (row, rows) {
        hex.size = 0;
        for (size_t i = 0; i < row->instruction.length; i++)
            buffer_printf(&hex, "%02x", listing->study.code->bytes.data[row->offset + i]);
        json_string(json, NULL, buffer_text(&hex));
    }
    json_close(json, ']');
    for (enum syntax syntax = SYNTAX_ATT; syntax <= SYNTAX_INTEL; syntax++) {
        json_open(json, syntax == SYNTAX_ATT ? "att" : "intel", '[');
        vector_each (row, rows) {
            AUTO_FREE char *text = text_of(listing, row, syntax);
            AUTO_FREE char *att = syntax == SYNTAX_INTEL ? text_of(listing, row, SYNTAX_ATT) : NULL;
            json_string(json, NULL, text_equal(text, att) ? "" : text);
        }
        json_close(json, ']');
    }
}

/* Code without bytes has a row for each sampled offset, and gets one for each call. */
static disassembly rows_of(const struct html_listing *listing)
{
    const disassembly *instructions = &listing->study.instructions;
    disassembly rows = {0};
    vector_each (row, &listing->rows)
        vector_push(&rows, instructions->items[*row]);
    vector_each (call, listing->calls) {
        size_t next = disassembly_find(instructions, *call);
        if (listing->study.code->missing && (next == instructions->count || instructions->items[next].offset != *call))
            vector_push(&rows, {.offset = *call});
    }
    vector_sort(&rows, by_offset);
    return rows;
}

void html_listing_write(struct html_listing *listing)
{
    struct html_view *view = listing->view;
    const struct code *code = listing->study.code;
    AUTO(vector_free) disassembly rows = rows_of(listing);
    struct html_table columns = {{"gap", "target", "frame", "loop"}}, notes = {{"noteRow", "noteKind", "noteText"}};
    uint32_t end = 0;
    vector_each (row, &rows) {
        html_table_add(&columns, row->offset - end, inner_target(code, &row->instruction),
                       html_frame(view, origins_at(&view->origins, code, row->offset)), 0);
        end = row->offset + row->instruction.length;
    }
    json_boolean(&view->json, "isWhole", listing->is_whole);
    json_open(&view->json, "rows", '{');
    html_table_write_members(&view->json, &columns);
    html_table_write_members(&view->json, &notes);
    write_texts(listing, &rows);
    json_close(&view->json, '}');
}

void html_listing_close(struct html_listing *listing)
{
    study_close(&listing->study);
    vector_free(&listing->rows);
}
