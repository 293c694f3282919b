/* Renders the result of `stat` in each of its formats. */
#pragma once

#include "analyze/summaries/count_summary.h"
#include "view/common/page.h"

void counts_render_text(const struct count_summary *summary, struct page *page);
void counts_render_json(const struct count_summary *summary, struct page *page);
void counts_render_csv(const struct count_summary *summary, struct page *page);
