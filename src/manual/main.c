/* Usage: hotasm-manual TEMPLATES OUTPUT. Both are folders. */
#include "base/file.h"
#include "base/output_file.h"
#include "manual/manual.h"

#include <stdio.h>

#define PLACEHOLDER "@TABLES@"

static const struct document {
    const char *name;
    void (*add)(struct buffer *out);
} documents[] = {{.name = "hotasm.1", .add = man_add_overview},
                 {.name = "hotasm.bash", .add = bash_add},
                 {.name = "hotasm.zsh", .add = zsh_add},
                 {.name = "hotasm.fish", .add = fish_add}};

static struct error *save(const char *folder, const char *name, const struct buffer *text)
{
    AUTO_FREE char *path = string_format("%s/%s", folder, name);
    AUTO(output_file_close) struct output_file file = {0};
    TRY(output_file_create(&file, path, 0644, false));
    int failure = file_write_all(file.fd, text->data, text->size);
    return failure ? error_system(failure, "cannot write %s", path) : output_file_commit(&file);
}

static struct error *fill_in(const struct document *document, const char *templates, const char *output)
{
    AUTO_FREE char *template = file_text("%s/%s", templates, document->name);
    const char *placeholder = template ? strstr(template, PLACEHOLDER) : NULL;
    if (!placeholder)
        return error_new("%s/%s is missing, or has no place for the tables", templates, document->name);
    AUTO(buffer_free) struct buffer text = {0};
    buffer_add(&text, template, (size_t)(placeholder - template));
    document->add(&text);
    const char *rest = placeholder + strlen(PLACEHOLDER);
    if (*rest)
        buffer_printf(&text, "%s\n", rest + 1);
    return save(output, document->name, &text);
}

static struct error *write_all(const char *templates, const char *output)
{
    for (size_t i = 0; commands[i]; i++) {
        if (!commands[i]->usage)
            continue;
        AUTO(buffer_free) struct buffer page = {0};
        man_add_command(&page, commands[i]);
        AUTO_FREE char *name = string_format("hotasm-%s.1", commands[i]->name);
        TRY(save(output, name, &page));
    }
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        TRY(fill_in(&documents[i], templates, output));
    return NULL;
}

int main(int count, char **words)
{
    AUTO_POINTER(error_free)
    struct error *error =
        count == 3 ? write_all(words[1], words[2]) : error_new("give the templates' folder and the output's");
    if (error)
        fprintf(stderr, "hotasm-manual: %s\n", error->message);
    return error != NULL;
}
