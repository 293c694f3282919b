#include "view/json/json_parts.h"

#include "isa/operation.h"
#include "view/common/phrases.h"
#include "view/json/json_observed.h"

#include <inttypes.h>

void json_write_counts(struct json *json, const char *key, const struct tally *tally, size_t count, bool weights)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_integer(json, NULL, weights ? tally[i].weight : tally[i].samples);
    json_close(json, ']');
}

void json_write_tally(struct json *json, const struct tally *tally, size_t count)
{
    json_write_counts(json, "samples", tally, count, false);
    json_write_counts(json, "weight", tally, count, true);
}

void json_write_address(struct json *json, const char *key, uint64_t address)
{
    AUTO_FREE char *text = string_format("0x%" PRIx64, address);
    json_string(json, key, text);
}

void json_write_compilation(struct json *json, const struct code *code)
{
    json_integer_or_null(json, "pid", code ? code->pid : 0, code && code->pid);
    json_integer_or_null(json, "tier", code ? code->tier : 0, code && code->flags & CODE_HAS_TIER);
    json_integer_or_null(json, "compile_id", code ? code->compile_id : 0, code && code->compile_id);
    json_integer_or_null(json, "osr_bci", code ? code->osr_bci : 0, code && code->flags & CODE_OSR);
}

void json_write_code(struct json *json, const struct code *code)
{
    json_string(json, "method", code->name);
    json_string(json, "signature", code->signature);
    json_string(json, "source", code->origin);
    json_write_compilation(json, code);
}

void json_write_notes(struct json *json, const struct note *notes)
{
    json_open(json, "notes", '[');
    for (const struct note *note = notes; note; note = note->next) {
        json_open(json, NULL, '{');
        json_string(json, "kind", note_kinds[note->kind].name);
        json_string(json, "text", note->text);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_notes_and_frames(struct json *json, const struct listed_instruction *listed)
{
    json_write_notes(json, listed->notes);
    json_open(json, "frames", '[');
    for (const struct frame *frame = listed->frame; frame; frame = frame->caller) {
        json_open(json, NULL, '{');
        json_string(json, "method", frame->method);
        json_string(json, "file", frame->file);
        json_integer_or_null(json, "line", frame->line, frame->line);
        json_integer_or_null(json, "bci", (uint64_t)frame->bci, frame->bci >= 0);
        json_string(json, "bytecode", frame->bytecode);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void json_write_instruction(struct json *json, const char *key, const struct listed_instruction *listed,
                            size_t event_count)
{
    AUTO(buffer_free) struct buffer text = {0};
    json_open(json, key, '{');
    json_write_address(json, "address", listed->instruction.address);
    if (listed->bytes)
        phrase_add_hex(&text, (struct bytes){.data = listed->bytes, .size = listed->instruction.length});
    json_string(json, "bytes", buffer_text(&text));
    text.size = 0;
    buffer_print(&text, listed->mnemonic ? listed->mnemonic : "");
    if (listed->operands)
        buffer_printf(&text, " %s", listed->operands);
    json_string(json, "text", buffer_text(&text));
    json_write_tally(json, listed->samples, event_count);
    json_write_counts(json, "blamed", listed->blamed, event_count, false);
    json_write_counts(json, "blamed_weight", listed->blamed, event_count, true);
    json_boolean(json, "uncertain", listed->blame_is_uncertain);
    json_boolean(json, "in_chain", listed->is_in_chain);
    json_string(json, "source_text", frame_source_line(listed->frame));
    json_write_observed(json, listed->observed);
    write_notes_and_frames(json, listed);
    json_close(json, '}');
}

static void write_bounds(struct json *json, const struct hot_loop *loop)
{
    if (loop->chain.instruction_count) {
        json_open(json, "chain", '{');
        json_integer(json, "instructions", loop->chain.instruction_count);
        json_real_or_null(json, "cycles", loop->chain.cycles, true);
        json_real_or_null(json, "other_cycles", loop->chain.other_cycles, true);
        json_close(json, '}');
    } else {
        json_string(json, "chain", NULL);
    }
    if (loop->mca.processor) {
        json_open(json, "llvm_mca", '{');
        json_string(json, "processor", loop->mca.processor);
        json_real_or_null(json, "cycles", loop->mca.cycles, true);
        json_string(json, "limit", loop->mca.limit);
        json_close(json, '}');
    } else {
        json_string(json, "llvm_mca", NULL);
    }
}

void json_write_loop(struct json *json, const char *key, const struct hot_loop *loop)
{
    json_open(json, key, '{');
    json_integer_or_null(json, "number", loop->number, loop->number);
    json_write_code(json, loop->code);
    json_write_address(json, "header", loop->code->address + loop->header);
    json_write_address(json, "start", loop->code->address + loop->start);
    json_write_address(json, "end", loop->code->address + loop->end);
    json_string(json, "file", loop->frame ? loop->frame->file : NULL);
    json_integer_or_null(json, "line", loop->frame ? loop->frame->line : 0, loop->frame && loop->frame->line);
    json_integer(json, "depth", loop->depth);
    json_boolean(json, "innermost", !loop->has_inner_loop);
    json_integer(json, "instructions", loop->instruction_count);
    json_integer(json, "slow_path_instructions", loop->slow_count);
    json_string(json, "shape", !loop->has_shape ? NULL : loop->vector_bits ? "vectorised" : "scalar");
    json_integer_or_null(json, "vector_bits", loop->vector_bits,
                         loop->vector_bits && loop->vector_bits != VECTOR_SCALABLE);
    json_integer_or_null(json, "unroll", loop->unroll, loop->unroll);
    json_write_tally(json, loop->tally, loop->event_count);
    json_write_counts(json, "total_samples", loop->total, loop->event_count, false);
    json_write_counts(json, "total_weight", loop->total, loop->event_count, true);
    json_write_observed_loop(json, loop);
    write_bounds(json, loop);
    json_close(json, '}');
}
