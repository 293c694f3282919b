/* The names in processor manuals, through libpfm4 where it is installed. */
#pragma once

#include "collect/events/event.h"

enum vendor_lookup {
    VENDOR_FOUND,
    VENDOR_OTHER_CPU, /* The event is real, but belongs to another processor. */
    VENDOR_UNKNOWN,
    VENDOR_NO_LIBRARY,
};

/* Looks a name up, and sets `encoding` if the result is VENDOR_FOUND. */
enum vendor_lookup vendor_event_find(const char *name, struct event_encoding *encoding);

/* Visits this processor's events, which are spelt "EVENT.UNIT_MASK". */
void vendor_events_visit(event_name_visitor *visit, void *context);
