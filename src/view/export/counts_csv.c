/* Writes counts as CSV, as docs/stat.md specifies it. Columns may be added at the end. */
#include "base/text.h"
#include "view/common/counts_view.h"

#include <ctype.h>
#include <string.h>

static bool is_word_in(const char *text, size_t length, const char *words)
{
    AUTO_FREE char *word = string_format(" %.*s ", (int)length, text);
    return strcasestr(words, word);
}

/*
 * A spreadsheet takes most of what does not start with a letter for a formula, a number or a date. Of the rest, it
 * converts a truth value, and the name of a month or a day with a number after it.
 */
static bool would_be_converted(const char *text)
{
    static const char dates[] = " jan january feb february mar march apr april may jun june jul july aug august sep "
                                "sept september oct october nov november dec december mon monday tue tuesday wed "
                                "wednesday thu thursday fri friday sat saturday sun sunday ";
    size_t letters = 0;
    while (isalpha((unsigned char)text[letters]))
        letters++;
    const char *rest = text + letters;
    if (!letters)
        return *text && *text != '_';
    if (!*rest)
        return is_word_in(text, letters, " true false inf infinity nan ");
    return is_word_in(text, letters, dates) && strpbrk(rest, "0123456789");
}

/* An apostrophe makes a spreadsheet keep a field as text. Controls, such as a tab, are escaped. */
static void add_text_field(struct buffer *out, const char *text)
{
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, text ? text : "", false);
    const char *quote = strpbrk(buffer_text(&printable), ",;\"") ? "\"" : "";
    buffer_print(out, quote);
    buffer_print(out, would_be_converted(buffer_text(&printable)) ? "'" : "");
    for (const char *at = buffer_text(&printable); *at; at++)
        buffer_printf(out, *at == '"' ? "\"%c" : "%c", *at);
    buffer_print(out, quote);
}

static void add_number_field(struct buffer *out, const char *format, double number, bool applies)
{
    buffer_print(out, ",");
    if (applies)
        buffer_printf(out, format, number);
}

void counts_render_csv(const struct count_summary *summary, struct page *page)
{
    struct buffer *out = page->out;
    buffer_print(out, "name,status,count,running,per_op,interval,duration,unit,reason\n");
    vector_each (event, &summary->events) {
        bool counted = event->status == COUNT_COUNTED;
        add_text_field(out, event->name);
        buffer_printf(out, ",%s", count_status_name(event->status));
        add_number_field(out, "%.0f", event->count, counted);
        add_number_field(out, "%.6g", event->running, event->status != COUNT_UNSUPPORTED);
        add_number_field(out, "%.12g", event->per_operation, counted && summary->operations > 0);
        add_number_field(out, "%.6g", event->interval, event->interval >= 0);
        add_number_field(out, "%.0f", summary->duration, true);
        buffer_printf(out, ",%s,", event->is_time ? "ns" : "");
        add_text_field(out, event->reason);
        buffer_print(out, "\n");
    }
}
