/* The callers of a region, in the text and JSON reports. */
#pragma once

#include "view/json/json_writer.h"
#include "view/text/text_parts.h"

/* Nothing without stacks. */
void text_print_callers(struct text_view *view, const struct region *region);

/* The member "callers", which is null without stacks. */
void json_write_callers(struct json *json, const struct report *report, const struct region *region);
