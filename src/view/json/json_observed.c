#include "view/json/json_observed.h"

#include <inttypes.h>

static void write_address(struct json *json, const char *key, const struct code *code, uint32_t offset)
{
    AUTO_FREE char *text = code ? string_format("0x%" PRIx64, code->address + offset) : NULL;
    json_string(json, key, text);
}

static void write_shares(struct json *json, const char *key, struct share_list shares)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < shares.count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", shares.items[i].name);
        json_real_or_null(json, "share", shares.items[i].share, true);
        json_real_or_null(json, "error", shares.items[i].error, true);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_bytes(struct json *json, const char *key, uint64_t mask)
{
    json_open(json, key, '[');
    for (; mask; mask &= mask - 1)
        json_integer(json, NULL, (uint64_t)__builtin_ctzll(mask));
    json_close(json, ']');
}

static void write_shared_line(struct json *json, const struct shared_line *line)
{
    json_open(json, NULL, '{');
    json_string(json, "kind", line->is_false ? "false" : "true");
    json_integer(json, "tid", line->sums.tid);
    write_bytes(json, "reads", line->sums.read_bytes);
    write_bytes(json, "writes", line->sums.written_bytes);
    json_integer(json, "other_tid", line->sums.other_tid);
    json_string(json, "other_method", line->sums.other_code ? line->sums.other_code->name : NULL);
    write_address(json, "other_address", line->sums.other_code, line->sums.other_offset);
    write_bytes(json, "other_reads", line->sums.other_read_bytes);
    write_bytes(json, "other_writes", line->sums.other_written_bytes);
    json_close(json, '}');
}

void json_write_observed(struct json *json, const struct observed *observed)
{
    if (!observed) {
        json_string(json, "observed", NULL);
        return;
    }
    json_open(json, "observed", '{');
    json_integer(json, "executions", observed->executions);
    json_real_or_null(json, "taken", observed->taken, true);
    json_real_or_null(json, "taken_error", observed->taken_error, true);
    json_real_or_null(json, "mispredicted", observed->mispredicted, true);
    json_signed_or_null(json, "stride", observed->stride, observed->has_stride);
    json_integer_or_null(json, "footprint", observed->footprint, observed->footprint);
    json_real_or_null(json, "new_lines", observed->new_lines, true);
    json_real_or_null(json, "after_load", observed->after_load, true);
    json_real_or_null(json, "chained", observed->chained, true);
    write_shares(json, "targets", observed->targets);
    write_shares(json, "receivers", observed->receivers);
    json_open(json, "shared_lines", '[');
    for (size_t i = 0; i < observed->shared_line_count; i++)
        write_shared_line(json, &observed->shared_lines[i]);
    json_close(json, ']');
    json_close(json, '}');
}

void json_write_observed_loop(struct json *json, const struct hot_loop *loop)
{
    const struct observed_loop *observed = loop->observed;
    if (!observed) {
        json_string(json, "observed", NULL);
        return;
    }
    json_open(json, "observed", '{');
    json_real_or_null(json, "turns", observed->turns, true);
    json_real_or_null(json, "time_per_turn", observed->time_per_turn, true);
    json_open(json, "paths", '[');
    for (const struct loop_path *path = observed->paths; path < observed->paths + observed->path_count; path++) {
        json_open(json, NULL, '{');
        json_real_or_null(json, "share", path->share, true);
        json_integer(json, "instructions", path->instruction_count);
        json_open(json, "blocks", '[');
        for (uint32_t i = 0; i < path->block_count; i++)
            write_address(json, NULL, loop->code, path->block_starts[i]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void json_write_work(struct json *json, const struct profile *profile)
{
    struct work_sums work;
    if (!profile_work_per_operation(profile, &work)) {
        json_string(json, "work_per_op", NULL);
        return;
    }
    json_open(json, "work_per_op", '{');
    json_real_or_null(json, "instructions", work.instructions, true);
    json_real_or_null(json, "loads", work.loads, true);
    json_real_or_null(json, "stores", work.stores, true);
    json_real_or_null(json, "branches", work.branches, true);
    json_close(json, '}');
}

void json_write_walks(struct json *json, const struct profile *profile)
{
    static const char *const names[WALK_STOP_COUNT] = {[WALK_GOES_ON] = "out-of-time",
                                                       [WALK_READ_LIMIT] = "read-limit",
                                                       [WALK_UNKNOWN_BRANCH] = "unknown-branch",
                                                       [WALK_UNKNOWN_TARGET] = "unknown-target",
                                                       [WALK_UNKNOWN_ADDRESS] = "unknown-address",
                                                       [WALK_UNSUPPORTED] = "unsupported",
                                                       [WALK_TRAP] = "trap",
                                                       [WALK_UNREADABLE] = "unreadable",
                                                       [WALK_STRAYED] = "strayed"};
    const struct look_ahead_sums *sums = &profile->look_ahead;
    if (profile->properties.look_ahead != LOOK_AHEAD_ON) {
        json_string(json, "look_ahead", NULL);
        return;
    }
    json_open(json, "look_ahead", '{');
    json_integer(json, "walks", sums->walks);
    json_integer(json, "reached", sums->reached);
    json_integer(json, "instructions", sums->instructions);
    json_integer(json, "guesses", sums->guesses);
    json_integer(json, "cpu_time", sums->cpu_time);
    json_open(json, "stops", '{');
    for (size_t stop = 0; stop < WALK_STOP_COUNT; stop++)
        if (names[stop])
            json_integer(json, names[stop], sums->stops[stop]);
    json_close(json, '}');
    json_close(json, '}');
}
