
#include "analyze/diff/diff_explain.h"

#include "analyze/diff/diff_observed.h"
#include "base/text.h"
#include "isa/operation.h"
#include "profile/model/generated_names.h"
#include "recording/line_table.h"

#include <inttypes.h>

enum { CALL_LIMIT = 8 };

#define CHANGE(its_kind, ...)                                                                                          \
    vector_push(&region->changes, {.kind = its_kind, .text = arena_format(&diff->arena, __VA_ARGS__)})

static bool same_name(struct diff *diff, const char *a, const char *b)
{
    return name_across_builds(&diff->arena, a) == name_across_builds(&diff->arena, b);
}

static bool inlines(struct diff *diff, const struct diff_subject *subject, const char *method)
{
    const struct frame *last = NULL;
    vector_each (listed, &subject->instructions) {
        for (const struct frame *frame = (*listed)->frame == last ? NULL : (*listed)->frame; frame && frame->caller;
             frame = frame->caller)
            if (same_name(diff, frame->method, method))
                return true;
        last = (*listed)->frame;
    }
    return false;
}

static const char *called_by(const struct listed_instruction *listed)
{
    for (const struct note *note = listed->notes;
         note && listed->instruction.flow == FLOW_CALL && !(listed->note_kinds & JVM_MACHINERY); note = note->next)
        /* A call that has not been linked has not run. */
        if (note->kind == NOTE_CALL && !strstr(note->text, "resolve_"))
            return note->text;
    return NULL;
}

static bool calls(struct diff *diff, const struct diff_subject *subject, const char *method)
{
    vector_each (listed, &subject->instructions)
        if (called_by(*listed) && same_name(diff, called_by(*listed), method))
            return true;
    return false;
}

static void add_inlining(struct diff *diff, struct diff_region *region, int calling_side, const char *method)
{
    CHANGE(calling_side == AFTER ? CHANGE_INLINING_LOST : CHANGE_INLINING_GAINED, "%s inlined: %s",
           calling_side == AFTER ? "no longer" : "now", method);
}

static bool is_compiled_alone(struct diff *diff, int side, const char *method)
{
    vector_each (row, &diff->sides[side].report->methods)
        if (report_share(diff->sides[side].report, row->tally, 0) >= 0.005 && same_name(diff, row->name, method))
            return true;
    return false;
}

/* An optimiser may leave no trace of a small method in one compilation, and some in another. */
static bool is_inlined_anywhere(struct diff *diff, int side, const char *method)
{
    vector_each (code, &diff->sides[side].report->profile->codes) {
        AUTO(line_table_free) struct line_table lines = {0};
        AUTO_FREE bool *is_checked =
            line_table_decode((*code)->lines, &lines) ? memory_zeroed(lines.methods.count, 1) : NULL;
        vector_each (frame, &lines.frames) {
            if (frame->caller == NO_FRAME || !is_checked || is_checked[frame->method])
                continue;
            if (same_name(diff, lines.methods.items[frame->method].name, method))
                return true;
            is_checked[frame->method] = true;
        }
    }
    return false;
}

static bool was_only_inlined(struct diff *diff, int side, const char *method)
{
    return !is_compiled_alone(diff, side, method) && is_inlined_anywhere(diff, side, method);
}

static void explain_inlining(struct diff *diff, struct diff_region *region, int side)
{
    const struct diff_subject *own = &region->sides[side], *other = &region->sides[!side];
    if (!own->code)
        return;
    /* The hot code itself may be what was inlined. */
    if (other->code ? !same_name(diff, own->code->name, other->code->name) && inlines(diff, other, own->code->name)
                    : was_only_inlined(diff, !side, own->code->name))
        add_inlining(diff, region, side, own->code->name);
    AUTO(map_free) struct map seen = {0};
    vector_each (listed, &own->instructions) {
        const char *target = called_by(*listed);
        if (!target || !other->code || map_get(&seen, (uintptr_t)target, 0) || seen.count == CALL_LIMIT ||
            calls(diff, other, target))
            continue;
        map_set(&seen, (uintptr_t)target, 0, 1);
        if (inlines(diff, other, target) || was_only_inlined(diff, !side, target))
            add_inlining(diff, region, side, target);
        else
            CHANGE(side == AFTER ? CHANGE_CALL_APPEARED : CHANGE_CALL_VANISHED, "a call %s: %s",
                   side == AFTER ? "appeared" : "is gone", target);
    }
}

static const char *width_of(struct diff *diff, const struct hot_loop *loop)
{
    return loop->vector_bits == VECTOR_SCALABLE ? "SVE" : arena_format(&diff->arena, "%u bits", loop->vector_bits);
}

static void explain_shape(struct diff *diff, struct diff_region *region)
{
    const struct hot_loop *before = region->sides[BEFORE].loop, *after = region->sides[AFTER].loop;
    if (!before || !after || !before->has_shape || !after->has_shape)
        return;
    if (before->vector_bits && !after->vector_bits)
        CHANGE(CHANGE_VECTORISATION_LOST, "no longer vectorised (was %s)", width_of(diff, before));
    else if (!before->vector_bits && after->vector_bits)
        CHANGE(CHANGE_VECTORISATION_GAINED, "now vectorised (%s)", width_of(diff, after));
    else if (before->vector_bits != after->vector_bits)
        CHANGE(CHANGE_VECTOR_WIDTH, "vectorised with %s (was %s)", width_of(diff, after), width_of(diff, before));
    if (!before->vector_bits != !after->vector_bits)
        return;
    if (before->unroll && after->unroll == 1 && before->unroll != 1)
        CHANGE(CHANGE_UNROLL, "no longer unrolled (was %u times)", before->unroll);
    else if (before->unroll && after->unroll && before->unroll != after->unroll)
        CHANGE(CHANGE_UNROLL, "unrolled %u times (was %u)", after->unroll, before->unroll);
}

static const char *compiler_of(struct diff *diff, const struct code *code)
{
    return code->flags & CODE_HAS_TIER ? arena_format(&diff->arena, "%s, level %" PRIu64, code->origin, code->tier)
                                       : code->origin;
}

/* Joins the different texts of one kind's notes, in the order of the alphabet. Returns NULL if there are none. */
static const char *texts_of(struct diff *diff, const struct diff_subject *subject, enum note_kind kind)
{
    AUTO(buffer_free) struct buffer all = {0};
    for (const char *last = "", *next;; last = next) {
        next = NULL;
        vector_each (listed, &subject->instructions)
            for (const struct note *note = (*listed)->notes; note; note = note->next)
                if (note->kind == kind &&
                    (NOTE_BIT(kind) & JVM_MACHINERY || !((*listed)->note_kinds & JVM_MACHINERY)) &&
                    strcmp(note->text, last) > 0 && (!next || strcmp(note->text, next) < 0))
                    next = note->text;
        if (!next)
            return arena_intern(&diff->arena, buffer_text(&all));
        buffer_printf(&all, "%s%s", all.size ? " and " : "", next);
    }
}

static void explain_idioms(struct diff *diff, struct diff_region *region)
{
    static const enum note_kind kinds[] = {NOTE_GC_BARRIER,     NOTE_RANGE_CHECK, NOTE_TYPE_CHECK, NOTE_ALLOCATION,
                                           NOTE_MONITOR,        NOTE_ATOMIC,      NOTE_FENCE,      NOTE_DIVISION,
                                           NOTE_SAFEPOINT_POLL, NOTE_SPILL};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct kind_info *info = &note_kinds[kinds[i]];
        const char *before = texts_of(diff, &region->sides[BEFORE], kinds[i]),
                   *after = texts_of(diff, &region->sides[AFTER], kinds[i]);
        if (before && after && before != after && kinds[i] == NOTE_GC_BARRIER)
            CHANGE(CHANGE_GC_BARRIER_CHANGED, "other GC barriers: %s (was %s)", after, before);
        else if (!before != !after)
            vector_push(&region->changes,
                        {.kind = after ? CHANGE_NOTE_APPEARED : CHANGE_NOTE_VANISHED,
                         .note = kinds[i],
                         .text = arena_format(&diff->arena, "%s %s %s", strchr("aeiou", *info->title) ? "an" : "a",
                                              info->title, after ? "appeared" : "is gone")});
    }
}

static void drop_repeats(struct diff_region *region)
{
    size_t kept = 0;
    vector_each (change, &region->changes) {
        size_t at = 0;
        while (at < kept && !text_equal(region->changes.items[at].text, change->text))
            at++;
        if (at == kept)
            region->changes.items[kept++] = *change;
    }
    region->changes.count = kept;
}

void diff_explain(struct diff *diff, struct diff_region *region)
{
    const struct code *before = region->sides[BEFORE].code, *after = region->sides[AFTER].code;
    explain_inlining(diff, region, AFTER);
    explain_inlining(diff, region, BEFORE);
    if (before && after) {
        if (before->kind == KIND_JIT && !text_equal(compiler_of(diff, before), compiler_of(diff, after)))
            CHANGE(CHANGE_TIER, "another tier: %s (was %s)", compiler_of(diff, after), compiler_of(diff, before));
        explain_shape(diff, region);
        explain_idioms(diff, region);
        diff_observed_explain(diff, region);
    } else if (!region->changes.count) {
        CHANGE(after ? CHANGE_NEW : CHANGE_GONE, "%s", after ? "it was not hot before" : "it is no longer hot");
    }
    drop_repeats(region);
}
