/* The names in processor manuals, through libpfm4 where it is installed. */
#pragma once

#include "collect/events/event.h"

enum vendor_lookup {
    VENDOR_FOUND,
    VENDOR_OTHER_CPU, /* A real event, of a processor that this is not. */
    VENDOR_UNKNOWN,
    VENDOR_NO_LIBRARY,
};

enum vendor_lookup vendor_event_find(const char *name, struct event_encoding *encoding);

/* This processor's events, as "EVENT.UNIT_MASK". */
void vendor_events_visit(event_name_visitor *visit, void *context);
