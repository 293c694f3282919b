/* The set-up of Node on macOS and FreeBSD. Its node_runtime takes the place of this system's. */
#include "support.h"

/* NOLINTNEXTLINE(bugprone-suspicious-include) */
#include "collect/runtimes/runtime_node_bsd.c"

#include <fcntl.h>
#include <unistd.h>

/* Returns the count of arguments that a script named node, with this body, would be given. */
static size_t count_added_arguments(const char *body, bool *has_notice)
{
    struct workspace workspace = {0};
    assert_succeeds(workspace_create(&workspace));
    AUTO_FREE char *node = string_format("%s/node", workspace.path), *script = string_format("#!/bin/sh\n%s\n", body);
    int fd = open(node, O_WRONLY | O_CREAT, 0700);
    assert_int_equal(file_write_all(fd, script, strlen(script)), 0);
    close(fd);
    AUTO(launch_plan_free) struct launch_plan plan = {0};
    vector_push(&plan.arguments, node);
    vector_push(&plan.arguments, NULL);
    assert_succeeds(node_runtime.prepare(&workspace, &plan));
    *has_notice = faccessat(workspace.inbox_fd, notice_file_of(NOTICE_NODE_LACKS_PERF_MAP).name, F_OK, 0) == 0;
    workspace_remove(&workspace);
    return plan.arguments.count - 2;
}

TEST(node_gets_the_options_only_if_it_takes_them)
{
    bool has_notice;
    assert_int_equal(count_added_arguments("echo v22.20.0", &has_notice), 4);
    assert_false(has_notice);
    assert_int_equal(count_added_arguments("echo \"node: bad option: $1\" >&2; exit 9", &has_notice), 0);
    assert_true(has_notice);
}

RUN_TESTS(CASE(node_gets_the_options_only_if_it_takes_them))
