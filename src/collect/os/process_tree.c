#include "collect/os/process_tree.h"

#include "base/clock.h"
#include "base/text.h"

#include <unistd.h>

#define SHORTEST_INTERVAL (40 * MILLISECOND)
#define LONGEST_INTERVAL_OF_AGE (250 * MILLISECOND)
#define LITTLE_TIME (10 * MILLISECOND)
/* In the middle of an exec a process has no environment, and while its parent ends it has the wrong parent. */
#define SETTLING_TIME (200 * MILLISECOND)
#define SETTLED TIME_NEVER

enum { INTERVAL_PER_COST = 100, LOOKS_PER_AVERAGE = 8, AGE_PER_INTERVAL = 25, ENDED_LIMIT = 1 << 16 };

struct tree_member {
    pid_t pid;
    struct process_usage usage; /* Its birth is 0 until the first look. */
    enum process_reach reach;
    bool has_events; /* A perf record has told of it, so it does not share its parent's reach. */
    bool is_gone, was_new_program;
    struct cpu_usage ended_children; /* This is what was seen of them, whether it waited for them or not. */
    uint64_t own_before, unseen_before, from;
};

static struct tree_member *member_of(const struct process_tree *tree, pid_t pid)
{
    return map_get_pointer(&tree->members_by_pid, (uint64_t)pid, 0);
}

static struct tree_member *add_member(struct process_tree *tree, pid_t pid, pid_t parent_pid)
{
    struct tree_member *member = memory_zeroed(1, sizeof *member);
    tree->grown_at = clock_now();
    *member = (struct tree_member){.pid = pid, .usage.parent_pid = parent_pid, .from = tree->looked_at};
    vector_push(&tree->members, member);
    map_set_pointer(&tree->members_by_pid, (uint64_t)pid, 0, member);
    return member;
}

static void add_usage(struct cpu_usage *sum, struct cpu_usage more)
{
    sum->total += more.total;
    sum->kernel += more.kernel;
}

/* A child that has ended is in one or both of the two figures, so the larger one counts no time twice. */
static struct cpu_usage usage_with_ended_children(const struct tree_member *member)
{
    struct cpu_usage usage = member->usage.own, reaped = member->usage.reaped;
    add_usage(&usage, reaped.total >= member->ended_children.total ? reaped : member->ended_children);
    return usage;
}

static bool is_outsider(const struct tree_member *member)
{
    return member->reach == REACH_EARLIER || member->reach == REACH_DOUBTFUL;
}

static uint64_t unseen_time(const struct tree_member *member)
{
    return saturating_subtract(member->usage.reaped.total, member->ended_children.total);
}

static struct process_share share_of(const struct process_tree *tree, const struct tree_member *member)
{
    return (struct process_share){.pid = member->pid,
                                  .name = member->usage.name,
                                  .reach = member->reach,
                                  .own_time = saturating_subtract(member->usage.own.total, member->own_before),
                                  .unseen_time = saturating_subtract(unseen_time(member), member->unseen_before),
                                  .from = member->from,
                                  .until = tree->looked_at};
}

static void start_share(struct tree_member *member, uint64_t time)
{
    member->own_before = member->usage.own.total;
    member->unseen_before = unseen_time(member);
    member->from = time;
}

static void add_share(process_shares *shares, struct process_share share)
{
    if (shares->count < ENDED_LIMIT && (share.reach != REACH_USUAL || share.own_time >= LITTLE_TIME))
        vector_push(shares, share);
}

static bool has_marker(const struct process_tree *tree, pid_t pid)
{
    AUTO(buffer_free) struct buffer words = {0};
    if (!tree->options.marker || !process_read_words(pid, PROCESS_ENVIRONMENT, &words))
        return false;
    const char *first = buffer_text(&words);
    for (const char *word = first; word < first + words.size; word += strlen(word) + 1)
        if (text_equal(word, tree->options.marker))
            return true;
    return false;
}

/* An orphan's new parent is one of our own ancestors. So is the parent of the rest of our pipeline. */
static bool admit_orphan(struct process_tree *tree, pid_t pid, pid_t parent_pid)
{
    if (tree->options.is_attached || !map_get(&tree->ancestors, (uint64_t)parent_pid, 0))
        return false;
    bool is_in_group = getpgid(pid) == getpgrp() && parent_pid != getppid();
    if ((is_in_group && getpgrp() == getpid()) || has_marker(tree, pid))
        add_member(tree, pid, parent_pid);
    else if (is_in_group && tree->options.guesses_privilege)
        add_member(tree, pid, parent_pid)->reach = REACH_DOUBTFUL;
    return member_of(tree, pid);
}

struct newcomer {
    pid_t pid, parent_pid;
};

typedef VECTOR(struct newcomer) newcomer_list;

/* Returns whether any were admitted, in which case their children may be among the rest. */
static bool admit_children(struct process_tree *tree, const newcomer_list *newcomers)
{
    size_t before = tree->members.count;
    vector_each (newcomer, newcomers)
        if (!member_of(tree, newcomer->pid) && member_of(tree, newcomer->parent_pid))
            add_member(tree, newcomer->pid, newcomer->parent_pid);
    return tree->members.count > before;
}

/* Only processes that have appeared lately are read, and with `reads_none` not even those. */
static void find_new_members(struct process_tree *tree, bool reads_none)
{
    long long latest_pid = process_latest_pid();
    /* A process is listed a moment after it gets its pid, so the list is read once more after each change. */
    bool has_changed = latest_pid < 0 || latest_pid != tree->latest_pid;
    if (!has_changed && !tree->needs_listing)
        return;
    tree->latest_pid = latest_pid;
    tree->needs_listing = has_changed;
    AUTO(vector_free) thread_list all = {0};
    process_add_all(&all);
    AUTO(vector_free) newcomer_list newcomers = {0};
    AUTO(map_free) struct map known = tree->strangers;
    tree->strangers = (struct map){0};
    uint64_t now = clock_now();
    vector_each (pid, &all) {
        if (member_of(tree, *pid))
            continue;
        uint64_t settles_at = reads_none ? SETTLED : map_get(&known, (uint64_t)*pid, 0);
        bool was_settled = settles_at == SETTLED;
        settles_at = settles_at ? settles_at : now + SETTLING_TIME;
        settles_at = now >= settles_at || tree->options.is_attached ? SETTLED : settles_at;
        map_set(&tree->strangers, (uint64_t)*pid, 0, settles_at);
        tree->needs_listing |= settles_at != SETTLED;
        struct process_usage usage;
        if (was_settled || !process_read_usage(*pid, &usage))
            continue;
        if (!admit_orphan(tree, *pid, usage.parent_pid))
            vector_push(&newcomers, {.pid = *pid, .parent_pid = usage.parent_pid});
    }
    while (admit_children(tree, &newcomers))
        continue;
}

static void look_at_member(struct process_tree *tree, struct tree_member *member)
{
    if (member->is_gone || tree->is_blind)
        return;
    struct process_usage now;
    if (!process_read_usage(member->pid, &now) || (member->usage.birth && now.birth != member->usage.birth)) {
        /* A root that we started is there until process_tree_note_end, even if it is hidden from this user. */
        member->is_gone = member->pid != tree->options.root || tree->options.is_attached;
        return;
    }
    bool may_be_new_program = !member->usage.birth || !text_equal(now.name.text, member->usage.name.text);
    const struct tree_member *parent = member_of(tree, now.parent_pid);
    if (member->reach == REACH_USUAL && !member->has_events && parent && !member->usage.birth)
        member->reach = parent->reach;
    /* An exec changes the name a moment before the user, so each program is looked at twice. */
    if ((member->reach == REACH_USUAL || member->reach == REACH_DOUBTFUL) && tree->options.guesses_privilege &&
        (may_be_new_program || member->was_new_program) && !now.has_ended && process_is_privileged(member->pid)) {
        member->reach = REACH_PRIVILEGED;
        start_share(member, tree->looked_at);
    }
    member->was_new_program = may_be_new_program;
    member->usage = now;
}

static void retire(struct process_tree *tree, struct tree_member *member)
{
    add_share(&tree->ended, share_of(tree, member));
    map_set(&tree->members_by_pid, (uint64_t)member->pid, 0, 0);
    struct tree_member *parent = member_of(tree, member->usage.parent_pid);
    struct cpu_usage usage = usage_with_ended_children(member);
    add_usage(parent ? &parent->ended_children : &tree->departed, usage);
    if (is_outsider(member) && (!parent || !is_outsider(parent)))
        add_usage(&tree->ended_outsiders, usage);
    free(member);
}

void process_tree_look(struct process_tree *tree)
{
    if (!tree->looked_at)
        return;
    uint64_t cost_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (!tree->is_blind)
        find_new_members(tree, false);
    /* Parents go first. A child that is reaped in between is then in neither reading, and never in both. */
    vector_each (member, &tree->members)
        look_at_member(tree, *member);
    tree->looked_at = clock_now();
    for (size_t i = tree->members.count; i--;)
        if (tree->members.items[i]->is_gone)
            retire(tree, TAKE(tree->members.items[i]));
    size_t kept = 0;
    vector_each (member, &tree->members)
        if (*member)
            tree->members.items[kept++] = *member;
    tree->members.count = kept;
    process_tree_note_cost(tree, clock_read(CLOCK_THREAD_CPUTIME_ID) - cost_before);
}

/* One slow look is paid for over many intervals, or a short process could live and end within the next. */
void process_tree_note_cost(struct process_tree *tree, uint64_t cost)
{
    tree->average_cost = (tree->average_cost * (LOOKS_PER_AVERAGE - 1) + cost) / LOOKS_PER_AVERAGE;
    tree->interval = MAX(INTERVAL_PER_COST * tree->average_cost, SHORTEST_INTERVAL);
}

uint64_t process_tree_pause(const struct process_tree *tree, uint64_t now)
{
    /* What a process does after the last look may be missed, and that counts for less the longer it has run. */
    uint64_t by_age = MIN((now - tree->grown_at) / AGE_PER_INTERVAL, LONGEST_INTERVAL_OF_AGE);
    return MAX(tree->interval, tree->options.is_told_of_forks ? by_age : 0);
}

void process_tree_look_if_due(struct process_tree *tree)
{
    uint64_t now = clock_now();
    if (now - tree->looked_at >= process_tree_pause(tree, now))
        process_tree_look(tree);
}

void process_tree_begin(struct process_tree *tree, struct process_tree_options options)
{
    *tree = (struct process_tree){.options = options, .looked_at = clock_now()};
    struct tree_member *root = add_member(tree, options.root, 0);
    struct process_usage usage;
    /* A /proc of another pid namespace tells of other processes, and then only the root's end counts. */
    if (!options.is_attached && (!process_read_usage(options.root, &usage) || usage.parent_pid != getpid())) {
        tree->is_blind = true;
        return;
    }
    for (pid_t pid = getppid(); pid && !map_get(&tree->ancestors, (uint64_t)pid, 0);) {
        map_set(&tree->ancestors, (uint64_t)pid, 0, 1);
        pid = process_read_usage(pid, &usage) ? usage.parent_pid : 0;
    }
    map_set(&tree->ancestors, 1, 0, 1);
    /* hotasm may be the child of what it attaches to. */
    if (options.is_attached)
        map_set(&tree->strangers, (uint64_t)getpid(), 0, SETTLED);
    find_new_members(tree, !options.is_attached);
    vector_each (member, &tree->members)
        (*member)->reach = *member == root ? REACH_USUAL : REACH_EARLIER;
}

void process_tree_note_fork(struct process_tree *tree, pid_t pid, pid_t parent_pid)
{
    if (!tree->looked_at || tree->is_blind)
        return;
    struct tree_member *member = member_of(tree, pid);
    member = member ? member : add_member(tree, pid, parent_pid);
    member->has_events = true;
    member->reach = REACH_USUAL;
}

void process_tree_note_privilege(struct process_tree *tree, pid_t pid, struct process_name name, uint64_t time)
{
    struct tree_member *member = member_of(tree, pid);
    if (!member) {
        add_share(&tree->ended, (struct process_share){
                                    .pid = pid, .name = name, .reach = REACH_PRIVILEGED, .from = time, .until = time});
        return;
    }
    member->reach = REACH_PRIVILEGED;
    member->usage.name = name;
    start_share(member, time);
    /* Its children may have been found before this was known. */
    vector_each (child, &tree->members) {
        const struct tree_member *parent = member_of(tree, (*child)->usage.parent_pid);
        if (!(*child)->has_events && (*child)->reach == REACH_USUAL && parent && parent->reach == REACH_PRIVILEGED)
            (*child)->reach = REACH_PRIVILEGED;
    }
}

void process_tree_note_end(struct process_tree *tree, struct cpu_usage usage)
{
    struct tree_member *root = member_of(tree, tree->options.root);
    if (!root)
        return;
    root->is_gone = true;
    root->usage.reaped = (struct cpu_usage){.total = saturating_subtract(usage.total, root->usage.own.total),
                                            .kernel = saturating_subtract(usage.kernel, root->usage.own.kernel)};
}

void process_tree_start_measuring(struct process_tree *tree)
{
    tree->ended.count = 0;
    vector_each (member, &tree->members)
        start_share(*member, tree->looked_at);
}

struct cpu_usage process_tree_usage(const struct process_tree *tree)
{
    struct cpu_usage usage = tree->departed;
    vector_each (member, &tree->members)
        if (!is_outsider(*member))
            add_usage(&usage, usage_with_ended_children(*member));
    return (struct cpu_usage){.total = saturating_subtract(usage.total, tree->ended_outsiders.total),
                              .kernel = saturating_subtract(usage.kernel, tree->ended_outsiders.kernel)};
}

process_shares process_tree_shares(const struct process_tree *tree)
{
    process_shares shares = {0};
    vector_each (member, &tree->members)
        add_share(&shares, share_of(tree, *member));
    vector_each (share, &tree->ended)
        vector_push(&shares, *share);
    return shares;
}

process_shares process_tree_survivors(const struct process_tree *tree)
{
    process_shares shares = {0};
    vector_each (member, &tree->members)
        if ((*member)->usage.birth && !(*member)->usage.has_ended)
            vector_push(&shares, share_of(tree, *member));
    return shares;
}

void process_tree_free(struct process_tree *tree)
{
    vector_each (member, &tree->members)
        free(*member);
    vector_free(&tree->members);
    vector_free(&tree->ended);
    map_free(&tree->members_by_pid);
    map_free(&tree->strangers);
    map_free(&tree->ancestors);
    *tree = (struct process_tree){0};
}
