/* Implements "hotasm stat --list". Every name is tried, and only those that the kernel accepts are shown. */
#pragma once

#include "base/error.h"

/* Writes the list to `output`, which is the value of -o. */
struct error *event_listing_write(const char *output);
