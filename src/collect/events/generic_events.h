/* The events that Linux names alike on every processor. */
#pragma once

#include "collect/events/event.h"

/* Gives the encoding of a name such as "cycles" or "LLC-load-misses". Returns false if it is no generic name. */
bool generic_event_find(const char *name, struct event_encoding *encoding);
void generic_events_visit(event_name_visitor *visit, void *context);
