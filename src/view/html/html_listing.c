#include "view/html/html_listing.h"

#include "base/text.h"
#include "view/common/finding_phrases.h"
#include "view/common/observed_phrases.h"
#include "view/common/phrases.h"
#include "view/html/html_names.h"

#include <math.h>

/* Returns the offset that it jumps to, plus 1; or 0 if that is not in this code. */
static uint64_t inner_target(const struct code *code, const struct instruction *instruction)
{
    uint64_t offset = instruction->target - code->address;
    return instruction->has_target && instruction->flow != FLOW_CALL && offset < code->size ? offset + 1 : 0;
}

/* Returns how often look-ahead saw it jump, plus 1; or 0 if that is not known. */
static uint64_t times_taken(const struct excerpt_row *row)
{
    if (!row->observed || !row->instruction.has_target || row->instruction.flow == FLOW_CALL)
        return 0;
    double taken = row->instruction.flow == FLOW_BRANCH ? row->observed->taken : 1;
    return isnan(taken) ? 0 : (uint64_t)ceil(taken * (double)row->observed->executions) + 1;
}

/* A tab parts the mnemonic from the operands. The page itself spells the target of a jump within the code. */
static const char *text_of(const struct code *code, const struct excerpt_row *row, enum syntax syntax,
                           struct buffer *out)
{
    out->size = 0;
    if (code->missing)
        return "";
    AUTO_FREE char *operands = string_copy(row->operands[syntax]);
    if (inner_target(code, &row->instruction)) {
        char *last = strrchr(operands, ' ');
        *(last ? last + 1 : operands) = 0;
    }
    text_add_printable(out, row->mnemonics[syntax], false);
    buffer_print(out, out->size ? "\t" : "");
    text_add_printable(out, operands, false);
    return buffer_text(out);
}

/* Where the two syntaxes agree, Intel's is left empty. */
static void write_texts(struct json *json, const struct code_excerpt *excerpt)
{
    const struct code *code = excerpt->code;
    const struct excerpt_row *end = excerpt->rows + excerpt->row_count;
    AUTO(buffer_free) struct buffer text = {0};
    AUTO(buffer_free) struct buffer att_texts = {0}; /* Each ends with a NUL. */
    AUTO(buffer_free) struct buffer hex = {0};
    json_open(json, "att", '[');
    for (const struct excerpt_row *row = excerpt->rows; row < end; row++) {
        if (code->bytes.size)
            phrase_add_hex(&hex,
                           (struct bytes){.data = code->bytes.data + row->offset, .size = row->instruction.length});
        const char *att = text_of(code, row, SYNTAX_ATT, &text);
        json_string(json, NULL, att);
        buffer_add(&att_texts, att, strlen(att) + 1);
    }
    json_close(json, ']');
    json_open(json, "intel", '[');
    const char *att = buffer_text(&att_texts);
    for (const struct excerpt_row *row = excerpt->rows; row < end; row++, att += strlen(att) + 1) {
        const char *intel = text_of(code, row, SYNTAX_INTEL, &text);
        json_string(json, NULL, text_equal(intel, att) ? "" : intel);
    }
    json_close(json, ']');
    json_string(json, "bytes", buffer_text(&hex));
}

/* The page numbers each code's loops from 1, and 0 is none. */
static uint64_t loop_number(const struct code_excerpt *excerpt, const struct hot_loop *loop)
{
    return loop ? (uint64_t)(loop - excerpt->loops) + 1 : 0;
}

static void add_clause(struct buffer *summary, struct buffer *clause)
{
    if (clause->size)
        buffer_printf(summary, "; %s", buffer_text(clause));
    clause->size = 0;
}

static void write_loops(struct json *json, const struct code_excerpt *excerpt)
{
    json_open(json, "loops", '[');
    for (const struct hot_loop *loop = excerpt->loops; loop < excerpt->loops + excerpt->loop_count; loop++) {
        AUTO(buffer_free) struct buffer summary = {0};
        AUTO(buffer_free) struct buffer seen = {0};
        phrase_add_loop_shape(&summary, loop);
        if (loop->observed)
            phrase_add_observed_loop(&seen, loop->observed, loop->instruction_count);
        add_clause(&summary, &seen);
        phrase_add_chain(&seen, loop);
        add_clause(&summary, &seen);
        phrase_add_mca_bound(&seen, loop);
        add_clause(&summary, &seen);
        json_open(json, NULL, '{');
        json_integer(json, "parent", loop_number(excerpt, loop->parent));
        json_integer(json, "start", loop->start);
        json_string(json, "summary", buffer_text(&summary));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_observed(struct html_view *view, struct html_table *notes, const struct code_excerpt *excerpt,
                         size_t row)
{
    AUTO(buffer_free) struct buffer text = {0};
    const struct observed *observed = excerpt->rows[row].observed;
    for (size_t i = 0; observed && i <= OBSERVED_DETAIL_COUNT; i++, text.size = 0) {
        if (i)
            phrase_add_observed_detail(&text, observed, excerpt->code, i - 1);
        else
            phrase_add_observed(&text, observed);
        if (text.size)
            html_table_add(notes, row, NOTE_OBSERVED, html_string(view, buffer_text(&text)));
    }
}

static void add_marks(struct html_view *view, struct html_table *notes, const struct code_excerpt *excerpt, size_t row)
{
    size_t number = findings_number_at(&view->report->findings, excerpt->code, excerpt->rows[row].offset);
    if (excerpt->rows[row].is_in_chain)
        html_table_add(notes, row, NOTE_CHAIN, html_string(view, note_kinds[NOTE_CHAIN].title));
    if (number)
        html_table_add(notes, row, NOTE_FINDING, html_string(view, arena_format(&view->arena, "finding %zu", number)));
}

void html_write_listing(struct html_view *view, const struct code_excerpt *excerpt)
{
    struct html_table columns = {.names = {"gap", "length", "target", "frame", "loop", "taken"}};
    struct html_table notes = {.names = {"noteRow", "noteKind", "noteText"}};
    uint32_t end = 0;
    for (size_t i = 0; i < excerpt->row_count; i++) {
        const struct excerpt_row *row = &excerpt->rows[i];
        uint32_t gap = row->offset - MIN(end, row->offset);
        uint32_t next = i + 1 < excerpt->row_count ? row[1].offset : UINT32_MAX;
        uint32_t length = MIN(row->instruction.length, next - row->offset);
        html_table_add(&columns, gap, length, inner_target(excerpt->code, &row->instruction),
                       html_frame(view, row->frame), loop_number(excerpt, row->loop), times_taken(row));
        for (const struct note *note = row->notes; note; note = note->next)
            html_table_add(&notes, i, note->kind, html_string(view, note->text));
        add_observed(view, &notes, excerpt, i);
        add_marks(view, &notes, excerpt, i);
        end = row->offset + length;
    }
    json_boolean(&view->json, "isWhole", excerpt->is_whole);
    if (excerpt->is_whole)
        write_loops(&view->json, excerpt);
    json_open(&view->json, "rows", '{');
    html_table_write_members(&view->json, &columns);
    html_table_write_members(&view->json, &notes);
    write_texts(&view->json, excerpt);
    json_close(&view->json, '}');
}
