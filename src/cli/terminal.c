#include "cli/terminal.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define REDRAW_INTERVAL (250 * MILLISECOND)
/* An editor, a pager or a shell has taken the terminal by then, and so never has to share it. */
#define FIRST_DRAW_DELAY SECOND

/*
 * The program shares the terminal. So the progress line has the bottom row to itself, outside the scrolling region, and
 * the cursor stays wherever the program left it.
 */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define MAKE_ROOM "\033D\033M"
#define CLEAR_BOTTOM_ROW "\033[999;1H\033[2K"
#define ERASE_PROGRESS SAVE_CURSOR "\033[r" CLEAR_BOTTOM_ROW RESTORE_CURSOR
#define RELEASE_BOTTOM_ROW SAVE_CURSOR "\033[r" RESTORE_CURSOR

/* The thread that handles Ctrl-Z uses this too. */
static struct {
    pthread_mutex_t lock;
    bool is_shown, has_yielded;
    uint64_t drawn_at, in_background_at;
} progress_line = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool terminal_has_unicode(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

static bool is_capable_terminal(int fd)
{
    return isatty(fd) && !text_equal(getenv("TERM"), "dumb");
}

bool terminal_wants_colour(int fd)
{
    return is_capable_terminal(fd) && text_equal(getenv("NO_COLOR"), "");
}

static void withdraw_progress(const char *sequence)
{
    if (progress_line.is_shown)
        file_write_all(STDERR_FILENO, sequence, strlen(sequence));
    progress_line.is_shown = false;
}

static bool is_in_foreground(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

static bool program_reads_keys(void)
{
    struct termios modes;
    return tcgetattr(STDERR_FILENO, &modes) || !(modes.c_lflag & ICANON);
}

static void draw_progress(const struct recorder_progress *progress)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    AUTO_FREE char *line =
        string_format("hotasm: %s, %.1f s, %s samples; Ctrl-C ends the %s",
                      progress->is_waiting ? "waiting" : "recording", time_in_seconds(progress->elapsed),
                      text_count(progress->samples).text, progress->is_attached ? "recording" : "program");
    AUTO_FREE char *drawing =
        string_format(MAKE_ROOM SAVE_CURSOR "\033[1;%dr" CLEAR_BOTTOM_ROW "%.*s" RESTORE_CURSOR,
                      (size.ws_row > 2 ? size.ws_row : 24) - 1, (size.ws_col ? size.ws_col : 80) - 1, line);
    progress_line.is_shown = true;
    progress_line.drawn_at = progress->elapsed;
    file_write_all(STDERR_FILENO, drawing, strlen(drawing));
}

/* The program may have drawn on the bottom row already, and may keep the screen when it changes the mode back. */
static void yield_terminal(void)
{
    bool was_shown = progress_line.is_shown;
    withdraw_progress(RELEASE_BOTTOM_ROW);
    progress_line.has_yielded = true;
    /* What it drew into a screen that was one row short is wrong, and this makes it draw again. */
    if (was_shown && tcgetpgrp(STDERR_FILENO) == getpgrp())
        kill(0, SIGWINCH);
}

static void update_progress(const struct recorder_progress *progress)
{
    if (!is_in_foreground()) {
        withdraw_progress(ERASE_PROGRESS);
        progress_line.in_background_at = progress->elapsed;
    } else if (program_reads_keys()) {
        yield_terminal();
    } else if (progress->elapsed - progress_line.drawn_at >= REDRAW_INTERVAL &&
               progress->elapsed - progress_line.in_background_at >= FIRST_DRAW_DELAY) {
        draw_progress(progress);
    }
}

void terminal_show_progress(const struct recorder_progress *progress)
{
    pthread_mutex_lock(&progress_line.lock);
    if (!progress)
        withdraw_progress(ERASE_PROGRESS);
    else if (!progress_line.has_yielded && is_capable_terminal(STDERR_FILENO))
        update_progress(progress);
    pthread_mutex_unlock(&progress_line.lock);
}

void terminal_pause_progress(bool is_pausing)
{
    if (is_pausing) {
        pthread_mutex_lock(&progress_line.lock);
        withdraw_progress(ERASE_PROGRESS);
    } else {
        pthread_mutex_unlock(&progress_line.lock);
    }
}
