#include "view/text/text_findings.h"

#include "base/text.h"
#include "view/common/finding_phrases.h"
#include "view/text/text_frame.h"

enum { INDENT = 10, SHOWN_LIMIT = 8, ROOM_FOR_SOURCE = 24 };

static void print_finding(struct page *page, const struct finding *finding, size_t number)
{
    AUTO(buffer_free) struct buffer headline = {0};
    phrase_add_finding(&headline, finding);
    page_print(page, INK_PLAIN, "%zu.", number);
    page_print(page, INK_HOT, "%5.0f%%", 100 * finding->share);
    page_pad(page, INDENT, 1);
    page_print_foreign(page, INK_STRONG, buffer_text(&headline), PAGE_WIDTH);
    const char *source = frame_source_line(finding->line.frame);
    if (source && page->column + ROOM_FOR_SOURCE <= PAGE_WIDTH)
        text_print_source(page, source, finding->line.frame->source->is_newer);
    page_end_line(page);
    for (size_t i = 0; i < finding->evidence_count; i++) {
        page_pad(page, INDENT, 0);
        page_print_wrapped(page, finding->evidence[i], INDENT);
    }
    AUTO_FREE char *advice = string_format("Try: %s", finding->advice);
    page_pad(page, INDENT, 0);
    page_print_wrapped(page, advice, INDENT);
}

void text_print_findings(struct text_view *view)
{
    struct page *page = &view->page;
    const struct findings *findings = &view->report->findings;
    if (!findings->all.count && (findings->limit == FINDINGS_LACK_TIME || !report_has_samples(view->report)))
        return;
    page_end_line(page);
    page_rule(page, "Findings");
    for (size_t i = 0; i < MIN(findings->all.count, SHOWN_LIMIT); i++)
        print_finding(page, &findings->all.items[i], i + 1);
    if (findings->all.count > SHOWN_LIMIT) {
        size_t more = findings->all.count - SHOWN_LIMIT;
        page_print(page, INK_FAINT, "The JSON report and the page have %zu smaller finding%s.", more, plural(more));
        page_end_line(page);
    }
    AUTO(buffer_free) struct buffer remark = {0};
    phrase_add_findings_remark(&remark, findings);
    if (remark.size)
        page_print_wrapped(page, buffer_text(&remark), 0);
}
