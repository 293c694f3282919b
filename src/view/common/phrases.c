#include "view/common/phrases.h"

#include "base/file.h"
#include "base/text.h"
#include "isa/operation.h"

#include <inttypes.h>

void phrase_add_compilation(struct buffer *out, const struct code *code)
{
    if (code->flags & CODE_NATIVE_WRAPPER)
        buffer_print(out, ", native wrapper");
    if (code->flags & CODE_OSR)
        buffer_printf(out, ", OSR at bci %" PRIu64, code->osr_bci);
    if (code->compile_id)
        buffer_printf(out, ", compile id %" PRIu64, code->compile_id);
}

void phrase_add_loop_shape(struct buffer *out, const struct hot_loop *loop)
{
    buffer_printf(out, "%s instruction%s", text_count(loop->instruction_count).text, plural(loop->instruction_count));
    if (loop->vector_bits == VECTOR_SCALABLE)
        buffer_print(out, ", vectorised (SVE)");
    else if (loop->vector_bits)
        buffer_printf(out, ", vectorised (%u bits)", loop->vector_bits);
    else if (loop->has_shape)
        buffer_print(out, loop->has_some_vectors ? ", mostly scalar" : ", scalar");
    if (loop->unroll)
        buffer_printf(out, loop->unroll > 1 ? ", unrolled %u times" : ", not unrolled", loop->unroll);
    if (loop->has_inner_loop)
        buffer_print(out, ", with inner loops");
    if (loop->depth > 1)
        buffer_printf(out, ", depth %u", loop->depth);
}

void phrase_add_line(struct buffer *out, const char *file, uint32_t line)
{
    buffer_print(out, file ? path_base(file) : "");
    if (line)
        buffer_printf(out, "%s%u", file ? ":" : "line ", line);
    else
        buffer_print(out, file ? " (no line)" : "(no line)");
}

void phrase_add_notes(struct buffer *out, const struct listed_instruction *listed)
{
    for (const struct note *note = listed->notes; note; note = note->next)
        buffer_printf(out, "%s%s", note == listed->notes ? "" : ", ", note->text);
}

void phrase_add_short_method(struct buffer *out, const char *method, const struct code *code)
{
    const char *start = code->kind == KIND_JIT ? text_skip_package(method, strcspn(method, "[")) : method;
    buffer_print(out, strstr(start, "::") ? start : method);
}

void phrase_add_hex(struct buffer *out, struct bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        buffer_add_byte(out, (uint8_t)digits[bytes.data[i] >> 4]);
        buffer_add_byte(out, (uint8_t)digits[bytes.data[i] & 15]);
    }
}

void phrase_add_wall_rise(struct buffer *out, const struct diff *diff)
{
    double change;
    if (!diff_wall_rose_alone(diff) || !comparison_change(&diff->wall, &change))
        return;
    const char *cause = "The program waited longer: it slept or blocked, or the machine was busy.";
    if (diff_added_waiting(diff) >= change / 2)
        cause = "The threads were blocked for longer. To see where, record with -g and report with --waits.";
    else if (diff->added_busy_time >= change / 2 * diff->wall.cost[BEFORE])
        cause = "The threads waited longer for a CPU, as on a busier machine, or ran where they were not sampled.";
    buffer_printf(out, "Wall time is up by %.1f%%, which %s does not explain. %s", 100 * change,
                  diff->is_time ? "CPU time" : "the cost", cause);
}

void phrase_add_uncompared(struct buffer *out, const struct diff_region *region)
{
    const struct diff_subject *subject = &region->sides[AFTER];
    buffer_printf(out, "Not compared: %s%s%sconstants in memory.", subject->loop ? "the code around the loop, " : "",
                  subject->loop && subject->loop->has_inner_loop ? "its inner loops, " : "",
                  code_is_hotspots(subject->code) ? "slow paths, " : "");
}

void phrase_add_wait(struct buffer *out, const struct wait_row *row)
{
    buffer_print(out, row->own->method);
    if (row->lock)
        buffer_printf(out, ", for a %s", row->lock);
    else if (row->call)
        buffer_printf(out, ", in %s", row->call);
}

void phrase_add_counter(struct buffer *out, const struct profile_event *event)
{
    static const char *const skids[] = {[PRECISION_UNBOUNDED] = "unbounded skid",
                                        [PRECISION_NEXT_INSTRUCTION] = "a skid of one instruction",
                                        [PRECISION_EXACT] = "no skid",
                                        [PRECISION_DISPATCH] = "picked at dispatch"};
    if (event->driver && !event->pmus.count)
        buffer_printf(out, ", on the PMU %s", event->driver);
    if (event->flags & EVENT_IS_HARDWARE)
        buffer_printf(out, "; %s", skids[profile_event_precision(event)]);
    double running = profile_event_running_share(event);
    if (running >= 0 && running < 1)
        buffer_printf(out, "; %s %s of the time", event->is_scaled ? "scaled from" : "counted",
                      text_share(running, 1).text);
}
