/* stat --list: every name is tried, and only those that the kernel accepts are shown. */
#pragma once

#include "base/error.h"

/* `output` is as for -o. */
struct error *event_listing_write(const char *output);
