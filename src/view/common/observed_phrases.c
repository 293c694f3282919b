#include "view/common/observed_phrases.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

#define RAREST_NOTABLE_WAY 0.01
#define NOTABLE_ERROR 0.015

enum { SHARE_LIMIT = 4 };

static void begin_phrase(struct buffer *out, size_t start, const char *separator)
{
    buffer_print(out, out->size > start ? separator : "");
}

static void add_outcomes(struct buffer *out, const struct observed *observed)
{
    size_t start = out->size;
    if (fmin(observed->taken, 1 - observed->taken) >= RAREST_NOTABLE_WAY) {
        buffer_printf(out, "taken %.0f%%", 100 * observed->taken);
        if (observed->taken_error > NOTABLE_ERROR)
            buffer_printf(out, " (give or take %.0f)", 200 * observed->taken_error);
    }
    if (observed->mispredicted >= PREDICTABLE_SHARE) {
        begin_phrase(out, start, ", ");
        buffer_printf(out, "%s%.0f%% missed", observed->mispredicted >= UNPREDICTABLE_SHARE ? "unpredictable: " : "",
                      100 * observed->mispredicted);
    } else if (observed->mispredicted >= 0 && fmin(observed->taken, 1 - observed->taken) >= UNPREDICTABLE_SHARE) {
        buffer_print(out, ", predictable");
    }
}

void phrase_add_observed(struct buffer *out, const struct observed *observed)
{
    size_t start = out->size;
    bool is_scattered = observed_is_scattered(observed);
    add_outcomes(out, observed);
    if (!is_scattered && !observed->stride)
        return;
    begin_phrase(out, start, ", ");
    if (observed->stride)
        buffer_printf(out, "stride %" PRId64, observed->stride);
    else
        buffer_print(out, "scattered");
    if (observed->footprint)
        buffer_printf(out, " over %s", text_size(observed->footprint).text);
    if (observed->chained >= 0.5)
        buffer_print(out, ", chases pointers");
}

static void add_shares(struct buffer *out, struct share_list shares, const struct code *code)
{
    size_t own_length = strlen(code->name);
    for (size_t i = 0; i < MIN(shares.count, SHARE_LIMIT); i++) {
        const char *name = shares.items[i].name,
                   *simple = code_is_hotspots(code) ? text_skip_package(name, SIZE_MAX) : name;
        bool is_inside = text_starts_with(name, code->name) && name[own_length] == '+';
        buffer_printf(out, "%s%s %.0f%%", i ? ", " : "", is_inside ? name + own_length : simple,
                      100 * shares.items[i].share);
    }
    if (shares.count > SHARE_LIMIT)
        buffer_printf(out, ", %zu more", shares.count - SHARE_LIMIT);
    if (shares.items->error > NOTABLE_ERROR)
        buffer_printf(out, " (give or take %.0f)", 200 * shares.items->error);
}

static void add_touch(struct buffer *out, uint64_t read, uint64_t written)
{
    uint64_t bytes = (written ? written : read) | !(read | written);
    buffer_printf(out, "%s bytes %d-%d", written ? "writes" : "reads", __builtin_ctzll(bytes),
                  63 - __builtin_clzll(bytes));
}

static void add_shared_line(struct buffer *out, const struct shared_line *line)
{
    buffer_printf(out, "%s sharing: thread %" PRIu64 " ", line->is_false ? "false" : "true", line->sums.tid);
    add_touch(out, line->sums.read_bytes, line->sums.written_bytes);
    buffer_printf(out, " of a cache line, and thread %" PRIu64 " ", line->sums.other_tid);
    add_touch(out, line->sums.other_read_bytes, line->sums.other_written_bytes);
}

void phrase_add_observed_detail(struct buffer *out, const struct observed *observed, const struct code *code,
                                size_t number)
{
    const struct share_list lists[] = {observed->targets, observed->receivers};
    if (number < COUNT_OF(lists) && lists[number].count) {
        buffer_print(out, number ? "receivers: " : "goes to ");
        add_shares(out, lists[number], code);
    } else if (number == COUNT_OF(lists) && observed->shared_line_count) {
        add_shared_line(out, observed->shared_lines);
    }
}

void phrase_add_estimate(struct buffer *out, double estimate)
{
    double unit = estimate < 1e4 ? 1 : pow(10, floor(log10(estimate)) - 3);
    if (estimate < 100 || estimate > 1e18)
        buffer_printf(out, "%.3g", estimate);
    else
        buffer_print(out, text_count((uint64_t)(round(estimate / unit) * unit)).text);
}

void phrase_add_observed_loop(struct buffer *out, const struct observed_loop *observed, uint32_t instruction_count)
{
    size_t start = out->size;
    if (!isnan(observed->turns)) {
        phrase_add_estimate(out, observed->turns);
        buffer_print(out, observed->turns < 1.005 ? " turn an entry" : " turns an entry");
    }
    if (!isnan(observed->time_per_turn)) {
        begin_phrase(out, start, "; ");
        phrase_add_estimate(out, observed->time_per_turn);
        buffer_print(out, " ns a turn");
    }
    if (!observed->path_count || (observed->path_count == 1 && observed->paths->instruction_count == instruction_count))
        return;
    begin_phrase(out, start, "; ");
    for (size_t i = 0; i < observed->path_count; i++)
        buffer_printf(out, i ? ", %.0f%% %u" : "%.0f%% of turns take %u instructions", 100 * observed->paths[i].share,
                      observed->paths[i].instruction_count);
}

void phrase_add_work(struct buffer *out, struct work_sums work)
{
    static const char *const nouns[][2] = {{" instruction, ", " instructions, "},
                                           {" load, ", " loads, "},
                                           {" store and ", " stores and "},
                                           {" branch", " branches"}};
    const double amounts[] = {work.instructions, work.loads, work.stores, work.branches};
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        phrase_add_estimate(out, amounts[i]);
        buffer_print(out, nouns[i][amounts[i] < 0.9995 || amounts[i] >= 1.005]);
    }
}

void phrase_add_work_change(struct buffer *out, const struct diff *diff)
{
    struct work_sums before, after;
    if (!profile_work_per_operation(diff->sides[BEFORE].report->profile, &before) ||
        !profile_work_per_operation(diff->sides[AFTER].report->profile, &after))
        return;
    buffer_print(out, "By look-ahead's estimate, an operation took ");
    phrase_add_estimate(out, before.instructions);
    buffer_print(out, " instructions before, and takes ");
    phrase_add_estimate(out, after.instructions);
    buffer_print(out, " now.");
}
