/* Resolves the names that users give events to what the kernel needs. */
#pragma once

#include "collect/events/event.h"

/* All zeros is an empty set. */
struct event_set {
    VECTOR(struct event) all;
    struct arena arena;
};

/* Appends the events of a list. `sysfs` is "/sys", except in tests. A name that is no event is an error. */
struct error *event_set_add(struct event_set *set, const char *list, const char *sysfs);

/* Visits the generic names and the PMUs' own. With `vendor`, it also visits those that libpfm4 has for this CPU. */
void event_names_visit(const char *sysfs, bool vendor, event_name_visitor *visit, void *context);

void event_set_free(struct event_set *set);
