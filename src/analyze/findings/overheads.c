#include "analyze/findings/overheads.h"

#include "analyze/findings/causes.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"

#define OUTSIDE_THE_HEAP                                                                                               \
    TEXT_LIST("*Unsafe::put*", "*Unsafe::get*", "*Unsafe::*Memory*", "Unsafe_*Memory*", "Copy::*memory_atomic",        \
              "*Direct*Buffer*::*", "*ScopedMemoryAccess::*")

bool overhead_is_in(const struct finding_search *search, const struct time_piece *piece, struct time_class row)
{
    return time_class_is_in(piece->time, row) && piece->role == THREAD_OF_PROGRAM &&
           !map_get(&search->taken_pieces, (uintptr_t)piece, 0);
}

double overhead_share(const struct finding_search *search, struct time_class row)
{
    double share = 0;
    vector_each (piece, &search->report->time_totals.overheads)
        share += overhead_is_in(search, piece, row) ? piece_share(search, piece) : 0;
    return share;
}

void overhead_take(struct finding_search *search, const struct time_piece *piece)
{
    map_set(&search->taken_pieces, (uintptr_t)piece, 0, 1);
    search_withhold(search, piece->code, piece->instruction);
}

double overhead_take_all(struct finding_search *search, struct time_class row)
{
    double share = overhead_share(search, row);
    vector_each (piece, &search->report->time_totals.overheads)
        if (overhead_is_in(search, piece, row))
            overhead_take(search, piece);
    return share;
}

static bool is_fault_of_heap(const struct finding_search *search, const struct time_piece *piece)
{
    return (overhead_is_in(search, piece, row_of_part(PART_FAULTS)) ||
            overhead_is_in(search, piece, row_of_part(PART_PAGES))) &&
           !stack_reader_passes(stack_reader_of_piece(search, piece), OUTSIDE_THE_HEAP);
}

bool keeps_filling_heap(const struct finding_search *search, double allocation)
{
    enum { FEWEST_PAUSES = 3 };
    const struct report *report = search->report;
    struct tally outside = innermost_tally(report, OUTSIDE_THE_HEAP);
    return search->family == FAMILY_JVM && report->profile->activities[ACTIVITY_GC_PAUSE].count >= FEWEST_PAUSES &&
           report_share(report, &outside, 0) < allocation / 2;
}

double heap_faults_share(const struct finding_search *search, double cause)
{
    /* A large array costs little to take, and then a fault on each of its pages. */
    enum { MOST_FAULTS_TO_CAUSE = 25, MOST_WHILE_FILLING = 150 };
    double share = 0;
    if (search->family == FAMILY_NATIVE)
        return 0;
    vector_each (piece, &search->report->time_totals.overheads)
        share += is_fault_of_heap(search, piece) ? piece_share(search, piece) : 0;
    bool is_plausible = share <= (double)MOST_FAULTS_TO_CAUSE * cause ||
                        (share <= (double)MOST_WHILE_FILLING * cause && keeps_filling_heap(search, cause));
    return is_plausible ? share : 0;
}

double heap_faults_take(struct finding_search *search, double cause)
{
    double share = heap_faults_share(search, cause);
    vector_each (piece, &search->report->time_totals.overheads)
        if (share > 0 && is_fault_of_heap(search, piece))
            overhead_take(search, piece);
    return share;
}

static struct tally table_tally(const row_table *rows, const char *const *globs)
{
    struct tally sum = {0};
    vector_each (row, rows)
        if (text_matches_any(globs, row->name))
            tally_add(&sum, *row->tally);
    return sum;
}

struct tally innermost_tally(const struct report *report, const char *const *globs)
{
    return table_tally(&report->innermost, globs);
}

struct tally functions_tally(const struct report *report, const char *const *globs)
{
    return table_tally(&report->methods, globs);
}

/* The report's own figure is of the whole run. The threads' times are of the selection. */
double hidden_kernel_share(const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct profile_event *event = profile->events.items;
    if (report->unsampled_kernel_share < 0)
        return 0;
    if (event->total.samples == event->unfiltered.samples)
        return report->unsampled_kernel_share;
    double running = (double)thread_times_sum(&profile->threads).running;
    if (!(event->flags & EVENT_IS_TIME) || event->lost || running <= (double)event->total.weight)
        return 0;
    return MIN(running - (double)event->total.weight,
               report->unsampled_kernel_share * (double)profile->cpu_time.total) /
           running;
}
