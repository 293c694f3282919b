#include "analyze/findings/kernel_entries.h"

#include "base/text.h"

bool follows_system_call(const struct code *code, const struct isa *isa, uint32_t offset)
{
    static const uint8_t x86_syscall[] = {0x0f, 0x05};
    enum { AARCH64_SIZE = 4, SVC_LOW_BYTE = 0x01, SVC_HIGH_BYTE = 0xd4 };
    if (offset > code->bytes.size)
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
