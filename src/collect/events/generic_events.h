/* The events that Linux names alike on every processor. */
#pragma once

#include "collect/events/event.h"

bool generic_event_find(const char *name, struct event_encoding *encoding);
void generic_events_visit(event_name_visitor *visit, void *context);
