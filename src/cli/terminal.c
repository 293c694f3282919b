#include "cli/terminal.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define REDRAW_INTERVAL (250 * MILLISECOND)

/*
 * The program shares the terminal. So the progress line has the bottom row to itself, outside the scrolling region, and
 * the cursor stays wherever the program left it.
 */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define MAKE_ROOM "\033D\033M"
#define CLEAR_BOTTOM_ROW "\033[999;1H\033[2K"
#define ERASE_PROGRESS SAVE_CURSOR "\033[r" CLEAR_BOTTOM_ROW RESTORE_CURSOR

static volatile sig_atomic_t is_shown; /* The handler for Ctrl-Z uses this too. */
static uint64_t drawn_at;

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

static void erase_progress(void)
{
    if (is_shown)
        (void)!write(STDERR_FILENO, ERASE_PROGRESS, sizeof ERASE_PROGRESS - 1);
    is_shown = false;
}

static void on_suspend(int number)
{
    erase_progress();
    raise(SIGSTOP);
}

/* Nothing is drawn from the background, or while a full-screen program has the terminal. */
static bool may_draw(void)
{
    struct termios modes;
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return is_capable_terminal(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp()) &&
           tcgetattr(STDERR_FILENO, &modes) == 0 && modes.c_lflag & ICANON;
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
    if (!is_shown && signal(SIGTSTP, on_suspend) == SIG_IGN)
        signal(SIGTSTP, SIG_IGN);
    is_shown = true;
    file_write_all(STDERR_FILENO, drawing, strlen(drawing));
}

void terminal_show_progress(const struct recorder_progress *progress)
{
    if (progress && progress->elapsed - drawn_at < REDRAW_INTERVAL)
        return;
    drawn_at = progress ? progress->elapsed : 0;
    if (progress && may_draw())
        draw_progress(progress);
    else
        erase_progress();
}
