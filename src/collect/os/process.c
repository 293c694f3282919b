#include "collect/os/process.h"

#include "base/text.h"

enum { COMMAND_LIMIT = 64 << 10 };

static int by_id(const void *left, const void *right)
{
    ORDER_BY(*(const pid_t *)left, *(const pid_t *)right);
    return 0;
}

void process_list_threads(pid_t pid, thread_list *threads)
{
    threads->count = 0;
    process_add_threads(pid, threads);
    vector_sort(threads, by_id);
}

char *process_command(pid_t pid)
{
    AUTO(buffer_free) struct buffer words = {0};
    process_read_words(pid, PROCESS_ARGUMENTS, &words);
    words.size = MIN(words.size, COMMAND_LIMIT);
    struct buffer line = {0};
    const char *first = buffer_text(&words);
    for (const char *word = first; word < first + words.size; word += strlen(word) + 1) {
        buffer_print(&line, line.size ? " " : "");
        text_add_shell_word(&line, word);
    }
    return buffer_text(&line);
}

struct error *process_check(pid_t pid, struct process_status *status)
{
    if (!process_read_status(pid, status))
        return error_new("there is no process %d; give its id as ps shows it here, outside any container", pid);
    if (status->has_ended)
        return error_new("there is no process %d any more: it has ended, and its parent has yet to wait for it", pid);
    if (status->pid != pid)
        return error_new("%d is a thread of process %d; use -p %d", pid, status->pid, status->pid);
    return process_check_access(pid, status);
}
