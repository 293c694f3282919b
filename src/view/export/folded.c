/* Folded stacks, as flame graph tools read them: "outer;inner COUNT", with the first event's sample counts. */
#include "base/text.h"
#include "view/common/report_view.h"

#include <inttypes.h>

struct node {
    const char *name;
    uint32_t outer; /* Node 0 is the root. */
    uint64_t samples;
};

struct tree {
    VECTOR(struct node) nodes;
    struct map numbers;
};

static uint32_t add_frames(struct tree *tree, uint32_t outer, const struct frame *frame)
{
    if (frame->caller)
        outer = add_frames(tree, outer, frame->caller);
    uint64_t number = map_get(&tree->numbers, (uintptr_t)frame->method, outer);
    if (!number) {
        map_set(&tree->numbers, (uintptr_t)frame->method, outer, number = tree->nodes.count);
        vector_push(&tree->nodes, {.name = frame->method, .outer = outer});
    }
    return (uint32_t)number;
}

static void build(struct tree *tree, const struct report *report)
{
    const struct calls *calls = &report->profile->calls;

    AUTO(vector_free) VECTOR(uint32_t) site_nodes = {0};
    vector_push(&tree->nodes, {0});
    vector_push(&site_nodes, 0);
    vector_each (site, &calls->sites)
        vector_push(&site_nodes,
                    add_frames(tree, site_nodes.items[site->outer], report->site_frames[site - calls->sites.items]));
    vector_each (path, &calls->paths) {
        const struct frame *frame = report->path_blames[path - calls->paths.items].frame;
        uint32_t leaf = add_frames(tree, site_nodes.items[path->site], frame);
        tree->nodes.items[leaf].samples += path->event ? 0 : path->tally.samples;
    }
}

static void add_name(struct buffer *out, const char *name)
{
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, name, false);
    for (size_t i = 0; i < printable.size; i++)
        if (printable.data[i] == ';')
            buffer_print(out, "\\x3b");
        else
            buffer_add_byte(out, printable.data[i]);
}

static char *line_for(const struct tree *tree, const struct node *leaf)
{
    AUTO(vector_free) name_vector names = {0};
    for (const struct node *node = leaf; node->name; node = &tree->nodes.items[node->outer])
        vector_push(&names, node->name);
    struct buffer line = {0};
    while (names.count) {
        add_name(&line, names.items[--names.count]);
        buffer_add_byte(&line, names.count ? ';' : ' ');
    }
    buffer_printf(&line, "%" PRIu64 "\n", leaf->samples);
    return buffer_text(&line);
}

static int alphabetically(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void folded_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    struct tree tree = {0};
    AUTO(vector_free) VECTOR(char *) lines = {0};
    build(&tree, report);
    vector_each (node, &tree.nodes)
        if (node->samples)
            vector_push(&lines, line_for(&tree, node));
    vector_sort(&lines, alphabetically);
    vector_each (line, &lines) {
        buffer_print(out, *line);
        free(*line);
    }
    vector_free(&tree.nodes);
    map_free(&tree.numbers);
}
