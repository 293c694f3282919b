/* The parts of the JSON report that explain: loops, blocks, inline trees, and where the time goes. */
#include "analyze/report/tables.h"
#include "isa/operation.h"
#include "view/json/json_parts.h"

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
    json_close(json, '}');
}

void json_write_block(struct json *json, const struct hot_block *block, bool with_code)
{
    json_open(json, NULL, '{');
    if (with_code)
        json_write_code(json, block->code);
    json_write_address(json, "start", block->code->address + block->start);
    json_integer(json, "instructions", block->instruction_count);
    json_integer_or_null(json, "loop", block->loop ? block->loop->number : 0, block->loop && block->loop->number);
    json_write_tally(json, block->tally, block->event_count);
    json_close(json, '}');
}

static void write_inline_tree(struct json *json, const struct inline_tree *tree, size_t event_count)
{
    json_open(json, NULL, '{');
    json_write_code(json, tree->code);
    json_open(json, "calls", '[');
    for (const struct inline_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        json_open(json, NULL, '{');
        json_integer(json, "depth", node->depth);
        json_string(json, "method", node->method);
        json_string(json, "signature", node->signature);
        json_string(json, "file", node->file);
        json_integer_or_null(json, "line", node->line, node->line);
        json_write_tally(json, node->self, event_count);
        json_write_counts(json, "total_samples", node->total, event_count, false);
        json_write_counts(json, "total_weight", node->total, event_count, true);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void json_write_explanations(struct json *json, const struct report *report)
{
    json_open(json, "time", '[');
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++) {
        json_open(json, NULL, '{');
        json_string(json, "kind", time_kinds[kind].name);
        json_write_tally(json, report->time_kinds[kind], report->event_count);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "loops", '[');
    vector_each (loop, &report->loops)
        json_write_loop(json, NULL, *loop);
    json_close(json, ']');
    json_open(json, "inline_trees", '[');
    vector_each (tree, &report->inline_trees)
        write_inline_tree(json, tree, report->event_count);
    json_close(json, ']');
    if (!report->options.blocks)
        return;
    json_open(json, "blocks", '[');
    vector_each (block, &report->blocks)
        json_write_block(json, block, true);
    json_close(json, ']');
}
