/* Calls an hsdis plug-in as its other users do. Usage: hsdis_caller PLUGIN old|virtual|xml OPTIONS HEX. */
#include "../../plugins/hsdis/hsdis.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *name_addresses(void *stream, const char *event, void *argument)
{
    return strcmp(event, "addr/") == 0 && printf("<%p>", argument) ? argument : NULL;
}

int main(int count, char **words)
{
    void *plugin = dlopen(words[1], RTLD_NOW);
    if (!plugin)
        return puts(dlerror()), 1;
    /* The code ends at a page that cannot be read. */
    size_t size = strlen(words[4]) / 2, page = (size_t)getpagesize();
    unsigned char *end =
        (unsigned char *)mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0) + page;
    unsigned char *code = end - size;
    mprotect(end, page, PROT_NONE);
    for (size_t i = 0; i < size; i++)
        sscanf(words[4] + 2 * i, "%2hhx", &code[i]);
    __typeof__(decode_instructions) *old = dlsym(plugin, "decode_instructions");
    __typeof__(decode_instructions_virtual) *virtual = dlsym(plugin, "decode_instructions_virtual");
    if (strcmp(words[2], "old") == 0)
        return old(code, end, NULL, NULL, NULL, NULL, words[3]) != end;
    hsdis_event_callback *on_event = strcmp(words[2], "xml") == 0 ? NULL : name_addresses;
    return virtual(0x1000, 0x1000 + size, code, size, on_event, stdout, NULL, stdout, words[3], 1) !=
           (char *)0x1000 + size;
}
