#include "analyze/report/inline_tree.h"

struct branch {
    struct inline_node node;
    VECTOR(struct branch *) children;
    size_t event_count, order;
};

struct builder {
    struct report *report;
    struct branch root;
    struct arena arena;
    size_t count;
};

static struct branch branch_for(struct builder *builder, const char *method, const char *signature,
                                const struct frame *call)
{
    size_t event_count = builder->report->event_count;
    struct tally *tallies = arena_zeroed(&builder->report->arena, 2 * event_count, sizeof *tallies);
    return (struct branch){.node = {.method = method,
                                    .signature = signature,
                                    .file = call ? call->file : NULL,
                                    .line = call ? call->line : 0,
                                    .self = tallies,
                                    .total = tallies + event_count},
                           .event_count = event_count,
                           .order = builder->count++};
}

/* Finds or adds the frame's branch, and adds the tally to the totals on the way down to it. */
static struct branch *descend(struct builder *builder, const struct frame *frame, const struct tally *tally)
{
    struct branch *branch = &builder->root;
    if (frame->caller) {
        struct branch *parent = descend(builder, frame->caller, tally);
        branch = NULL;
        vector_each (child, &parent->children)
            if ((*child)->node.method == frame->method && (*child)->node.signature == frame->signature &&
                (*child)->node.line == frame->caller->line)
                branch = *child;
        if (!branch) {
            struct branch added = branch_for(builder, frame->method, frame->signature, frame->caller);
            added.node.depth = parent->node.depth + 1;
            vector_push(&parent->children, branch = arena_copy(&builder->arena, &added, sizeof added));
        }
    }
    tallies_add(branch->node.total, tally, branch->event_count);
    return branch;
}

static int hottest_first(const void *left, const void *right)
{
    const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;
    ORDER_BY(tallies_compare(a->node.total, b->node.total, a->event_count), 0);
    ORDER_BY(a->order, b->order);
    return 0;
}

static void flatten(struct branch *branch, struct inline_tree *tree)
{
    tree->nodes[tree->count++] = branch->node;
    vector_sort(&branch->children, hottest_first);
    vector_each (child, &branch->children)
        flatten(*child, tree);
    vector_free(&branch->children);
}

struct inline_tree inline_tree_of(struct report *report, struct analysis_cache *cache, const struct code *code)
{
    const struct decoded_code *decoded = analysis_cache_decode(cache, code);
    struct code_frames *frames = analysis_cache_frames(cache, code);
    struct builder builder = {.report = report};
    builder.root = branch_for(&builder, code->name, code->signature, NULL);
    vector_each (sampled, &decoded->sampled) {
        if (!tallies_have_any(sampled->blamed, report->event_count))
            continue;
        const struct frame *frame = code_frames_at(frames, decoded->instructions.items[sampled->instruction].offset);
        tallies_add(descend(&builder, frame, sampled->blamed)->node.self, sampled->blamed, report->event_count);
    }
    struct inline_tree tree = {.code = code, .nodes = arena_zeroed(&report->arena, builder.count, sizeof *tree.nodes)};
    flatten(&builder.root, &tree);
    arena_free(&builder.arena);
    return tree;
}
