/* What generated a piece of code. A recording stores the producer's name, so that later releases can add producers. */
#pragma once

#include "recording/code_producer_layout.h"

/* Returns the producer with exactly this name: PRODUCER_NONE for NULL, and PRODUCER_OTHER for an unknown name. */
enum code_producer code_producer_named(const char *name);
