/* The functions that show a diff. Each appends to `out`, and only reads the model. */
#pragma once

#include "analyze/model/diff.h"
#include "base/buffer.h"
#include "view/common/view_options.h"

typedef void diff_renderer(const struct diff *diff, const struct view_options *options, struct buffer *out);

diff_renderer diff_text_render, diff_json_render, diff_html_render;
