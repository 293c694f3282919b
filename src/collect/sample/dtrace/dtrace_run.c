#include "collect/sample/dtrace/dtrace_run.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/os/shell_status.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10, READS_PER_CALL = 64, LINE_LIMIT = 64 << 10, QUOTED_LIMIT = 300 };

static bool fill(struct dtrace_pipe *pipe, int *fd)
{
    buffer_drop_front(&pipe->bytes, pipe->used);
    pipe->used = 0;
    if (pipe->bytes.size > LINE_LIMIT && !memchr(pipe->bytes.data, '\n', pipe->bytes.size)) {
        pipe->bytes.size = 0;
        pipe->is_in_long_line = true;
    }
    size_t before = pipe->bytes.size;
    for (int reads = 0; *fd >= 0 && reads < READS_PER_CALL; reads++) {
        ssize_t got = read(*fd, buffer_reserve(&pipe->bytes, READ_SIZE), READ_SIZE);
        if (got < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        if (got <= 0)
            file_close(fd);
        else
            pipe->bytes.size += (size_t)got;
    }
    return pipe->bytes.size > before;
}

/* Returns the next whole line, or NULL. *is_intact tells whether none of it was dropped, and it holds no NUL. */
static char *take_line(struct dtrace_pipe *pipe, bool *is_intact)
{
    if (pipe->used == pipe->bytes.size)
        return NULL;
    char *start = (char *)pipe->bytes.data + pipe->used, *end = memchr(start, '\n', pipe->bytes.size - pipe->used);
    if (!end)
        return NULL;
    *end = 0;
    pipe->used += (size_t)(end - start) + 1;
    *is_intact = !pipe->is_in_long_line && start + strlen(start) == end;
    pipe->is_in_long_line = false;
    return start;
}

static void take_messages(struct dtrace_run *run)
{
    if (run->supervisor.errors_fd < 0)
        buffer_add_byte(&run->errors.bytes, '\n');
    bool is_intact;
    for (const char *text; (text = take_line(&run->errors, &is_intact));) {
        if (!text[strspn(text, " \t\r")])
            continue;
        struct dtrace_message message = dtrace_message_parse(text);
        run->counts[message.kind] += message.count;
        free(run->last_messages[message.kind]);
        /* An error in a script comes after the whole script, and a colon. */
        text += text_starts_with(text, "dtrace: ") ? strlen("dtrace: ") : strspn(text, ": ");
        run->last_messages[message.kind] = string_format("%.*s", QUOTED_LIMIT, text);
    }
}

bool dtrace_run_read(struct dtrace_run *run, uint64_t wait)
{
    struct pollfd pipes[] = {{.fd = run->supervisor.output_fd, .events = POLLIN},
                             {.fd = run->supervisor.errors_fd, .events = POLLIN}};
    if (wait && !dtrace_run_has_ended(run))
        poll(pipes, COUNT_OF(pipes), (int)(wait / MILLISECOND));
    bool has_news = fill(&run->output, &run->supervisor.output_fd);
    has_news |= fill(&run->errors, &run->supervisor.errors_fd);
    take_messages(run);
    return has_news;
}

bool dtrace_run_next_line(struct dtrace_run *run, struct dtrace_line *line)
{
    bool is_intact;
    char *text = take_line(&run->output, &is_intact);
    if (text)
        *line = is_intact ? dtrace_line_parse(text) : (struct dtrace_line){.kind = DTRACE_MALFORMED};
    return text;
}

char *dtrace_run_end(struct dtrace_run *run)
{
    int status = dtrace_supervisor_close(&run->supervisor);
    struct buffer text = {0};
    if (status > SHELL_SIGNAL_BASE)
        buffer_printf(&text, "it was ended by signal %d", status - SHELL_SIGNAL_BASE);
    else
        buffer_printf(&text, "its exit status was %d", status);
    if (run->last_messages[DTRACE_SAYS_OTHER])
        buffer_printf(&text, ", and it said \"%s\"", run->last_messages[DTRACE_SAYS_OTHER]);
    return buffer_text(&text);
}

void dtrace_run_free(struct dtrace_run *run)
{
    dtrace_supervisor_close(&run->supervisor);
    buffer_free(&run->output.bytes);
    buffer_free(&run->errors.bytes);
    for (size_t i = 0; i < COUNT_OF(run->last_messages); i++)
        free(run->last_messages[i]);
    *run = (struct dtrace_run){0};
}
