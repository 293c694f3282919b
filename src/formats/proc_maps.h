/* Parses a line of /proc/PID/maps. */
#pragma once

#include "formats/mapping_event.h"

#include <stdbool.h>

/*
 * Returns true for a well-formed executable mapping. Its path points into `line`, and its pid and time are left alone.
 */
bool proc_maps_parse_line(const char *line, struct mapping_event *mapping);
