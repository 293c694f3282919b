/* Events as this very kernel takes them, which sysfs alone does not tell. */
#pragma once

#include "collect/events/event_set.h"

/* Works like event_set_add. On a hybrid CPU, it then keeps the kinds of core that have each event. */
struct error *machine_events_add(struct event_set *set, const char *list);
