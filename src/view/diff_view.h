/* Ways to show a diff. */
#pragma once

#include "analyze/diff/diff.h"
#include "view/view.h"

void diff_text_render(const struct diff *diff, const struct view_options *options, struct buffer *out);
void diff_json_render(const struct diff *diff, const struct view_options *options, struct buffer *out);
void diff_html_render(const struct diff *diff, const struct view_options *options, struct buffer *out);
