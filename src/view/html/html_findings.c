#include "view/html/html_findings.h"

#include "view/common/finding_phrases.h"
#include "view/html/html_names.h"

enum { LINE_BYTES = 64 };

static void write_users(struct json *json, const struct finding_figures *figures)
{
    json_open(json, "users", '[');
    for (size_t i = 0; i < COUNT_OF(figures->users) && figures->users[i].thread; i++) {
        const struct line_user *user = &figures->users[i];
        char bytes[LINE_BYTES + 1] = "";
        for (int at = 0; at < LINE_BYTES; at++)
            bytes[at] = (char)(user->written_bytes >> at & 1 ? 'w' : user->read_bytes >> at & 1 ? 'r' : '.');
        json_open(json, NULL, '{');
        html_write_text(json, "thread", user->thread);
        html_write_text(json, "data", user->data);
        json_string(json, "bytes", bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_figures(struct json *json, const struct finding_figures *figures)
{
    write_users(json, figures);
    json_open(json, "targets", '[');
    for (size_t i = 0; i < figures->targets.count; i++) {
        json_open(json, NULL, '{');
        html_write_text(json, "name", figures->targets.items[i].name);
        json_real_or_null(json, "share", figures->targets.items[i].share, true);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_real_or_null(json, "taken", figures->taken, figures->mispredicted > 0);
    json_real_or_null(json, "mispredicted", figures->mispredicted, figures->mispredicted > 0);
    json_real_or_null(json, "chainCycles", figures->chain.cycles, figures->chain.instruction_count);
    json_real_or_null(json, "otherCycles", figures->chain.other_cycles, figures->chain.instruction_count);
}

static void write_marks(struct html_view *view, const struct finding *finding)
{
    struct html_table marks = {.names = {"code", "offset"}};
    vector_each (mark, &finding->marks) {
        uint64_t number = map_get(&view->code_numbers, mark->code->number, 0);
        if (number)
            html_table_add(&marks, number - 1, mark->offset);
    }
    html_table_write(&view->json, "marks", &marks);
}

/* The time of some kinds is in a runtime or the kernel, whose instructions tell little about the cause. */
static bool leads_to_line(const struct finding *finding)
{
    return !finding_kind_shows_in_listing(finding->kind) && finding->line.frame &&
           finding->line.code != finding->place.code;
}

static void write_finding(struct html_view *view, const struct finding *finding)
{
    struct json *json = &view->json;
    AUTO(buffer_free) struct buffer headline = {0};
    phrase_add_finding(&headline, finding);
    uint64_t code = finding->place.code && !leads_to_line(finding)
                        ? map_get(&view->code_numbers, finding->place.code->number, 0)
                        : 0;
    json_open(json, NULL, '{');
    json_real_or_null(json, "share", finding->share, true);
    html_write_text(json, "headline", buffer_text(&headline));
    html_write_text(json, "source", frame_source_line(finding->line.frame));
    json_open(json, "evidence", '[');
    for (size_t i = 0; i < finding->evidence_count; i++)
        html_write_text(json, NULL, finding->evidence[i]);
    json_close(json, ']');
    html_write_text(json, "advice", finding->advice);
    json_integer_or_null(json, "code", code - 1, code);
    json_integer(json, "offset", finding->place.offset);
    json_integer(json, "frame", html_frame(view, finding->line.frame));
    write_marks(view, finding);
    write_figures(json, &finding->figures);
    json_close(json, '}');
}

void html_write_findings(struct html_view *view)
{
    json_open(&view->json, "findings", '[');
    vector_each (finding, &view->report->findings.all)
        write_finding(view, finding);
    json_close(&view->json, ']');
    AUTO(buffer_free) struct buffer remark = {0};
    phrase_add_findings_remark(&remark, &view->report->findings);
    json_string(&view->json, "findingsRemark", buffer_text(&remark));
}
