#include "import/common/importer.h"

size_t file_head_count(const struct file_head *head, bool (*matches)(const char *line))
{
    size_t count = 0;
    vector_each (line, &head->lines)
        count += matches(*line);
    return count;
}

bool file_head_starts_with(const struct file_head *head, const char *magic)
{
    return head->bytes.size >= strlen(magic) && memcmp(head->bytes.data, magic, strlen(magic)) == 0;
}
