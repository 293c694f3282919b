#include "analyze/findings/deoptimisation_parts.h"

#include "analyze/jit/deoptimisation_table.h"
#include "base/clock.h"
#include "profile/model/library_role.h"

#include <math.h>

double share_of_role(const struct profile *profile, enum thread_role role)
{
    double part = 0, all = 0;
    vector_each (thread, &profile->threads.all) {
        all += (double)thread->running;
        part += thread_role_of(thread->name) == role ? (double)thread->running : 0;
    }
    return all > 0 ? part / all : 0;
}

double deoptimisations_span(const struct profile *profile, const struct deoptimisation_row *row)
{
    uint64_t span = row->last_time - row->first.time;
    return (double)MAX(MIN(span, profile->selected_duration), MILLISECOND);
}

struct short_text text_per_second(uint64_t count, double nanoseconds)
{
    double rate = fmin((double)count * (double)SECOND / nanoseconds, 1e15),
           unit = pow(10, fmax(floor(log10(rate)) - 1, 0));
    return text_count((uint64_t)(round(rate / unit) * unit));
}

bool trap_lacks_reason(const struct deoptimisation_record *record)
{
    return record->cause == CAUSE_TRAP && !record->reason;
}

const char *deoptimisation_reason(struct finding_search *search, const struct deoptimisation_record *record)
{
    if (trap_lacks_reason(record))
        return "it took a trap, whose reason is not known";
    AUTO(buffer_free) struct buffer text = {0};
    deoptimisation_add_reason(&text, record);
    return arena_format(search->arena, "%s", buffer_text(&text));
}

void finding_set_line(struct finding_search *search, struct finding *finding, const struct code *code,
                      struct frame frame)
{
    struct arena *names = &search->report->profile->store->arena;
    frame = (struct frame){.method = arena_intern(names, frame.method),
                           .file = arena_intern(names, frame.file),
                           .line = frame.line,
                           .bci = -1};
    finding->line = (struct code_line){.code = code, .frame = arena_copy(search->arena, &frame, sizeof frame)};
}

void finding_locate_at_trap(struct finding_search *search, struct finding *finding, const struct method_time *method,
                            const struct deoptimisation_record *trap)
{
    bool has_site = trap->site_method && trap->site_line;
    if (has_site && (!trap->line || method_is_programs_own(method->code, trap->site_method, NULL) ||
                     !method_time_is_programs_own(method)))
        finding_set_line(
            search, finding, method->code,
            (struct frame){.method = trap->site_method, .file = trap->site_file, .line = (uint32_t)trap->site_line});
    else if (trap->line)
        finding_set_line(search, finding, method->code,
                         (struct frame){.method = trap->method, .file = trap->file, .line = (uint32_t)trap->line});
    else
        finding_locate_in_method(search, finding, method);
}
