/* Each format of `trace` can show a hit, a summary, and a list of probes. */
#pragma once

#include "analyze/summaries/trace_summary.h"
#include "view/common/page.h"

struct trace_view {
    void (*hit)(struct page *page, const struct probe_hit *hit, uint64_t started);
    void (*summary)(struct page *page, const struct trace_summary *summary);
    void (*list)(struct page *page, const struct probe_description *probes, size_t count);
};

extern const struct trace_view trace_text_view, trace_json_view;
