/* When the recorder reads its inbox again. A change that it overlooked would leave a runtime's code without names. */
#include "support.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/program/inbox.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_empty_folder(void)
{
    char path[] = "/tmp/hotasm-inbox-XXXXXX";
    assert_non_null(mkdtemp(path));
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    assert_int_equal(rmdir(path), 0);
    return fd;
}

/* Its last reading is dated in the future, so that no stall of this test makes another one due. */
static struct inbox_watch watch_of_a_quiet_inbox(int fd)
{
    struct inbox_watch watch = {0};
    assert_true(inbox_may_have_changed(fd, &watch));
    watch.told_at += 3600 * SECOND;
    assert_false(inbox_may_have_changed(fd, &watch));
    return watch;
}

TEST(quiet_inbox_is_read_again_as_soon_as_it_changes)
{
    AUTO_CLOSE int fd = open_empty_folder();
    struct inbox_watch watch = watch_of_a_quiet_inbox(fd);
    assert_int_equal(futimens(fd, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}), 0);
    assert_true(inbox_may_have_changed(fd, &watch));
}

TEST(inbox_is_read_again_while_a_second_change_could_have_the_time_of_the_first)
{
    AUTO_CLOSE int fd = open_empty_folder();
    struct inbox_watch watch = watch_of_a_quiet_inbox(fd);
    watch.seen_at = watch.told_at - SECOND;
    assert_true(inbox_may_have_changed(fd, &watch));
}

TEST(quiet_inbox_is_still_read_now_and_then)
{
    AUTO_CLOSE int fd = open_empty_folder();
    struct inbox_watch watch = watch_of_a_quiet_inbox(fd);
    watch.told_at = clock_now() - SECOND;
    watch.seen_at = watch.told_at - 2 * SECOND;
    assert_true(inbox_may_have_changed(fd, &watch));
}

RUN_TESTS(CASE(quiet_inbox_is_read_again_as_soon_as_it_changes),
          CASE(inbox_is_read_again_while_a_second_change_could_have_the_time_of_the_first),
          CASE(quiet_inbox_is_still_read_now_and_then))
