#include "cli/event_listing.h"

#include "cli/destination.h"
#include "collect/count/counters.h"
#include "collect/events/machine_events.h"
#include "collect/events/pmu_trial.h"
#include "view/common/page.h"

enum { KIND_COLUMN = 60 };

static const char *const kind_names[] = {
    [EVENT_KIND_HARDWARE] = "hardware", [EVENT_KIND_SOFTWARE] = "software", [EVENT_KIND_CACHE] = "cache",
    [EVENT_KIND_PMU] = "PMU",           [EVENT_KIND_VENDOR] = "vendor",
};

struct listing {
    struct page page;
    size_t hardware, software;
    bool pmu_is_dead;
};

static void add_if_it_works(void *context, const char *name, const char *alias, enum event_kind kind)
{
    struct listing *listing = context;
    AUTO(event_set_free) struct event_set events = {0};
    AUTO_POINTER(error_free) struct error *error = machine_events_add(&events, name);
    if (error || (listing->pmu_is_dead && event_needs_core_pmu(events.all.items)) ||
        !counters_can_count(events.all.items))
        return;
    listing->hardware += kind == EVENT_KIND_HARDWARE;
    listing->software += kind == EVENT_KIND_SOFTWARE;
    AUTO_FREE char *names = alias ? string_format("%s or %s", name, alias) : string_copy(name);
    page_print_foreign(&listing->page, INK_PLAIN, names, SIZE_MAX);
    page_pad(&listing->page, KIND_COLUMN, 2);
    page_print(&listing->page, INK_PLAIN, "%s", kind_names[kind]);
    page_end_line(&listing->page);
}

struct error *event_listing_write(const char *output)
{
    AUTO(destination_close) struct destination destination = {0};
    TRY(destination_open(&destination, output));
    AUTO(buffer_free) struct buffer text = {0};
    struct listing listing = {.page = {.out = &text}, .pmu_is_dead = pmu_trial_run(false).state == PMU_DOES_NOT_COUNT};
    event_names_visit("/sys", true, add_if_it_works, &listing);
    if (!listing.software)
        return error_new(
            "no event works here, because perf_event_open is refused; \"hotasm doctor\" says how to allow it");
    buffer_print(&text,
                 listing.hardware ? "\nRaw codes (r1a8) and terms (cpu/event=0x3c,umask=0/) work too.\n"
                 : listing.pmu_is_dead
                     ? "\nThis machine's hardware counters open, but never count, so their events are left out.\n"
                     : "\nThis machine has no hardware counters, so it has none of the processor's own events.\n");
    return destination_write(&destination, buffer_bytes(&text));
}
