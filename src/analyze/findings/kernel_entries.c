#include "analyze/findings/kernel_entries.h"

#include "analyze/findings/overheads.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"

enum { FEWEST_SIGNS = 8 };

bool follows_system_call(const struct code *code, const struct isa *isa, uint32_t offset)
{
    static const uint8_t x86_syscall[] = {0x0f, 0x05};
    enum { AARCH64_SIZE = 4, SVC_LOW_BYTE = 0x01, SVC_HIGH_BYTE = 0xd4 };
    if (!offset || offset > code->bytes.size)
        return false;
    const uint8_t *end = code->bytes.data + offset;
    if (isa == isa_find("aarch64"))
        return offset >= AARCH64_SIZE && end[-1] == SVC_HIGH_BYTE && (end[-AARCH64_SIZE] & 0x1f) == SVC_LOW_BYTE;
    return offset >= sizeof x86_syscall && memcmp(end - sizeof x86_syscall, x86_syscall, sizeof x86_syscall) == 0;
}

struct causes find_system_call_entries(const struct finding_search *search)
{
    const struct profile *profile = search->report->profile;
    struct causes entries = {0};
    vector_each (code, &profile->codes)
        vector_each (address, &(*code)->sampled_addresses) {
            if ((*code)->kind != KIND_NATIVE || address->event || address->role ||
                !follows_system_call(*code, profile->isa, address->offset))
                continue;
            double share = report_share(search->report, &address->tally, 0);
            causes_add_name(&entries, (*code)->name, share);
            entries.total += share;
        }
    causes_sort(&entries);
    return entries;
}

bool is_for_waiting(const char *function)
{
    return text_matches_any(
        TEXT_LIST("*futex*", "*lll_*", "*pthread_*", "*sem_*", "*sleep*", "*sched_yield*", "*osyield*"), function);
}

double entries_for_waiting(const struct causes *entries)
{
    double share = 0;
    vector_each (entry, &entries->names)
        share += is_for_waiting(entry->name) ? entry->share : 0;
    return share;
}

bool is_enough_of_a_sign(const struct report *report, double share)
{
    const struct profile_event *event = report->profile->events.items;
    return event->flags & EVENT_IS_TIME && !report->profile->selection.waits &&
           share * (double)event->total.samples >= (double)FEWEST_SIGNS;
}

double unseen_kernel_share(const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct profile_event *event = profile->events.items;
    bool is_whole = profile->cpu_time.total && event->total.samples == event->unfiltered.samples;
    return profile->properties.method == SAMPLED_BY_TIMER && is_whole
               ? MIN((double)profile->cpu_time.kernel / (double)profile->cpu_time.total, 1)
               : hidden_kernel_share(report);
}

void tell_unseen_kernel(struct finding_search *search, struct finding *finding, const char *sign)
{
    finding_tell(search, finding, "The kernel has %s of the CPU time and cannot be sampled, but %s.",
                 text_share(unseen_kernel_share(search->report), 1).text, sign);
}

const char *plain_call_name(const char *function)
{
    static const char *const prefixes[] = {"__GI_",     "__libc_", "__x64_sys_", "__arm64_sys_",
                                           "__do_sys_", "ksys_",   "__",         "_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        function += text_starts_with(function, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return function;
}

const char *system_call_of(struct finding_search *search, const struct time_piece *piece)
{
    struct stack_reader reader = stack_reader_of_piece(search, piece);
    const char *name = NULL;
    for (struct code_line line; stack_reader_next(&reader, &line);) {
        if (line.code->kind != KIND_KERNEL) {
            name = name ? name : line.code->name;
            break;
        }
        if (text_matches_any(TEXT_LIST("__x64_sys_*", "__arm64_sys_*", "__do_sys_*", "ksys_*", "*futex*"),
                             line.code->name))
            name = line.code->name;
    }
    return name ? arena_intern(&search->report->profile->store->arena, plain_call_name(name)) : NULL;
}

bool gives_pages_back(const char *call)
{
    return call && text_matches_any(TEXT_LIST("*munmap", "*mmap*", "*brk", "*madvise", "*mremap"), call);
}

double entries_for_work(const struct causes *entries)
{
    double share = 0;
    vector_each (entry, &entries->names)
        share += is_for_waiting(entry->name) || gives_pages_back(entry->name) ? 0 : entry->share;
    return share;
}
