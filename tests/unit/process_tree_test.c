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

/* Times are set back by hand. Returns whether a look follows, so long after the last one. */
static bool looks_after(uint64_t pause, uint64_t age, bool is_told_of_forks)
{
    int input;
    pid_t root = start_script("", &input);
    AUTO(process_tree_free) struct process_tree tree = {0};
    process_tree_begin(&tree, (struct process_tree_options){.root = root, .is_told_of_forks = is_told_of_forks});
    uint64_t now = clock_now();
    tree.looked_at = now - pause;
    tree.grown_at = now - age;
    process_tree_look_if_due(&tree);
    bool has_looked = tree.looked_at >= now;
    close(input);
    assert_int_equal(waitpid(root, NULL, 0), root);
    return has_looked;
}

TEST(tree_that_has_stopped_growing_is_still_looked_at)
{
    assert_true(looks_after(50 * MILLISECOND, 10 * SECOND, false));
    assert_true(looks_after(50 * MILLISECOND, SECOND, true));
    assert_true(looks_after(250 * MILLISECOND, 10 * SECOND, true));
}

RUN_TESTS(CASE(every_orphan_is_found_whenever_it_is_first_seen), CASE(tree_that_has_stopped_growing_is_still_looked_at))
