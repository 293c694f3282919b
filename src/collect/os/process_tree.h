/*
 * The CPU time of a process and all that it starts, by the scheduler's own accounts, which no sampler has a part in. It
 * only looks, from time to time, so it may miss the last moments of a process that nobody waits for. It never counts
 * any time twice.
 */
#pragma once

#include "base/map.h"
#include "collect/os/process.h"

enum process_reach {
    REACH_USUAL,
    REACH_PRIVILEGED, /* The kernel has taken its perf events away, or those of a process that started it. */
    REACH_EARLIER,    /* It, or a process that started it, was a child of the root before hotasm attached. */
    REACH_DOUBTFUL,   /* It is an orphan in our process group, which another command there may have started. */
};

/* What one process has used since process_tree_start_measuring, or since it became privileged. */
struct process_share {
    pid_t pid;
    struct process_name name;
    enum process_reach reach;
    uint64_t own_time;
    uint64_t unseen_time; /* Children that it waited for used this, beyond what was seen of them. */
    uint64_t from, until;
};

typedef VECTOR(struct process_share) process_shares;

struct process_tree_options {
    pid_t root;
    bool is_attached;
    /* An orphan belongs to the tree if its environment has this "NAME=value". It may be NULL, and is borrowed. */
    const char *marker;
    /* No perf record will tell of privileged processes, so they are recognised by their users. */
    bool guesses_privilege;
    /* Perf records will tell of each new process, so a tree that has not grown for a while needs fewer looks. */
    bool is_told_of_forks;
};

/* All zeros is an empty tree. */
struct process_tree {
    struct process_tree_options options;
    VECTOR(struct tree_member *) members; /* Each comes after its parent. */
    struct map members_by_pid, ancestors;
    struct map strangers; /* It has the other processes, each with the time until which it may yet prove a member. */
    process_shares ended;
    struct cpu_usage departed;        /* This is the time of the ended processes that had no parent in the tree. */
    struct cpu_usage ended_outsiders; /* This is the time of the earlier and doubtful processes that have ended. */
    uint64_t looked_at, grown_at, interval, average_cost;
    long long latest_pid;
    bool needs_listing; /* The next look reads the list of processes, even if no pid has been given out. */
    bool is_blind;      /* The system tells nothing of these processes. */
};

void process_tree_begin(struct process_tree *tree, struct process_tree_options options);

/* Looks at all processes again. */
void process_tree_look(struct process_tree *tree);
/* Does the same if it is time to. However large the tree is, this takes about 1% of a CPU in the long run. */
void process_tree_look_if_due(struct process_tree *tree);

/* Takes the CPU time of a look into account for the pauses. Each look does this itself. */
void process_tree_note_cost(struct process_tree *tree, uint64_t cost);
/* Returns how long after the last look the next is due. */
uint64_t process_tree_pause(const struct process_tree *tree, uint64_t now);

/* These pass on what perf records tell. */
void process_tree_note_fork(struct process_tree *tree, pid_t pid, pid_t parent_pid);
void process_tree_note_privilege(struct process_tree *tree, pid_t pid, struct process_name name, uint64_t time);

/* Gives the time of the root and the children that it waited for, once it has been reaped. */
void process_tree_note_end(struct process_tree *tree, struct cpu_usage usage);

/* Lets the shares count from the last look. */
void process_tree_start_measuring(struct process_tree *tree);

/* Returns all the time that the tree had used at the last look. Earlier and doubtful processes are left out. */
struct cpu_usage process_tree_usage(const struct process_tree *tree);

/* Returns the shares of the processes, living or not, but for ordinary ones that used little. The caller frees them. */
process_shares process_tree_shares(const struct process_tree *tree);

/* Returns the shares of the processes that were alive at the last look. The caller frees them. */
process_shares process_tree_survivors(const struct process_tree *tree);

void process_tree_free(struct process_tree *tree);
