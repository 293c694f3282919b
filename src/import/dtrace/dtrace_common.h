/* What the importers of DTrace's output share. */
#pragma once

#include "formats/dtrace_line.h"
#include "import/common/input.h"
#include "import/common/named_frames.h"

/* Gives the event for samples at this rate. A rate of 0 is not known, and then the samples are only counted. */
struct error *dtrace_import_event(struct import *import, uint64_t rate, uint16_t *event);

/* Returns true for one of dtrace's own messages, as "2>&1" mixes them in. Those that tell of lost data are kept. */
bool dtrace_import_message(struct import *import, const struct input *input, const char *line, uint16_t event);

/* Converts a symbol to a frame, whose strings last as long as the import. */
struct named_frame dtrace_import_frame(struct import *import, const struct dtrace_symbol *symbol);
