/* The functions that show a report. Each appends to `out`, and only reads the model. */
#pragma once

#include "analyze/model/report.h"
#include "base/buffer.h"
#include "view/common/view_options.h"

typedef void report_renderer(const struct report *report, const struct view_options *options, struct buffer *out);

report_renderer text_render, json_render, asm_render, html_render, pprof_render, folded_render;
