#include "view/text/text_view.h"

#include "base/text.h"

void text_print_figures(struct text_view *view, const struct tally *tally, bool blank_zeros)
{
    uint64_t operations = profile_operations(view->report->profile);
    enum figure_style style =
        view->options->figures == FIGURES_PER_OPERATION && !operations ? FIGURES_PERCENT : view->options->figures;
    int width = style == FIGURES_PERCENT ? 7 : 11;
    for (size_t i = 0; i < view->report->event_count; i++) {
        double share = tally ? report_share(view->report, tally, i) : 0;
        enum ink ink = share >= 0.01 ? INK_WARM : INK_PLAIN;
        ink = share >= 0.1 ? INK_HOT : ink;
        if (!tally || (blank_zeros && !tally[i].samples))
            page_pad(&view->page, 0, (size_t)width);
        else if (style == FIGURES_PER_OPERATION)
            page_print(&view->page, ink, " %*.4g", width - 1, (double)tally[i].weight / (double)operations);
        else
            page_print(&view->page, ink, " %*s", width - 1,
                       style == FIGURES_SAMPLES ? text_count(tally[i].samples).text : text_share(share, 1).text);
    }
}
