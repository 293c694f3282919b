/* The rings that hotasm reads. They get the real kernel's records, with the samples as the machine would give them. */
#pragma once

#include "driver.h"

#include <stddef.h>

/* Returns a ring for hotasm that is fed from `real`, which is NULL on an idle CPU. `size` includes the control page. */
void *rings_add(struct event *owner, void *real, size_t size);

/* Forgets a ring, and returns the real one behind it, or NULL. */
void *rings_remove(const void *shown);

/* Moves all that the real rings have, as far as there is room. */
void rings_feed(const struct machine *machine, struct event *all);
