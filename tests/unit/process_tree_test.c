/* Finding the processes of a program by looking, which is all that a sampler without perf records has. */
#include "support.h"

#include "base/clock.h"
#include "base/text.h"
#include "collect/os/process_tree.h"

#include <sys/wait.h>
#include <unistd.h>

enum { ORPHAN_COUNT = 100 };

#define MARKER "PROCESS_TREE_TEST=1"

/* The script starts once a line is written to `*input`. Its descriptor 3 reads from there too. */
static pid_t start_script(const char *script, int *input)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    AUTO_FREE char *text = string_format("exec 3<&0; read line; %s", script);
    pid_t pid = fork();
    if (!pid) {
        setpgid(0, 0);
        dup2(ends[0], STDIN_FILENO);
        close(ends[1]);
        execle("/bin/sh", "sh", "-c", text, NULL, (const char *[]){MARKER, "PATH=/usr/bin:/bin", NULL});
        _exit(127);
    }
    assert_true(pid > 0);
    close(ends[0]);
    *input = ends[1];
    return pid;
}

static size_t count_survivors(const struct process_tree *tree, pid_t root)
{
    AUTO(vector_free) process_shares survivors = process_tree_survivors(tree);
    size_t count = 0;
    vector_each (survivor, &survivors)
        count += survivor->pid != root;
    return count;
}

/* The looks follow each other at once, so that many of them meet an orphan in the middle of its exec. */
TEST(every_orphan_is_found_whenever_it_is_first_seen)
{
    AUTO_FREE char *script = string_format("i=0; while [ $((i += 1)) -le %d ]; do (cat <&3 &); done", ORPHAN_COUNT);
    int input;
    pid_t root = start_script(script, &input);
    AUTO(process_tree_free) struct process_tree tree = {0};
    process_tree_begin(&tree, (struct process_tree_options){.root = root, .marker = MARKER});
    assert_int_equal(write(input, "\n", 1), 1);
    while (!waitpid(root, NULL, WNOHANG))
        process_tree_look(&tree);
    /* The last of them may still be starting. */
    for (uint64_t until = clock_now() + 2 * SECOND;
         clock_now() < until && count_survivors(&tree, root) != ORPHAN_COUNT;)
        process_tree_look(&tree);
    size_t found = count_survivors(&tree, root);
    close(input);
    assert_int_equal(found, ORPHAN_COUNT);
}

TEST(tree_that_has_stopped_growing_needs_fewer_looks_if_forks_are_told)
{
    struct process_tree tree = {.options.is_told_of_forks = true, .interval = 40 * MILLISECOND};
    assert_int_equal(process_tree_pause(&tree, SECOND / 2), 40 * MILLISECOND);
    assert_int_equal(process_tree_pause(&tree, 5 * SECOND), 200 * MILLISECOND);
    assert_int_equal(process_tree_pause(&tree, 60 * SECOND), 250 * MILLISECOND);
    tree.options.is_told_of_forks = false;
    assert_int_equal(process_tree_pause(&tree, 60 * SECOND), 40 * MILLISECOND);
}

TEST(one_slow_look_does_not_stretch_the_pause_as_many_do)
{
    struct process_tree tree = {0};
    process_tree_note_cost(&tree, 4 * MILLISECOND);
    assert_int_equal(process_tree_pause(&tree, 0), 50 * MILLISECOND);
    for (int i = 0; i < 50; i++)
        process_tree_note_cost(&tree, 4 * MILLISECOND);
    assert_int_equal((process_tree_pause(&tree, 0) + MILLISECOND) / MILLISECOND, 400);
}

RUN_TESTS(CASE(every_orphan_is_found_whenever_it_is_first_seen),
          CASE(tree_that_has_stopped_growing_needs_fewer_looks_if_forks_are_told),
          CASE(one_slow_look_does_not_stretch_the_pause_as_many_do))
