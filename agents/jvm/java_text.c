#include "jvm/java_text.h"

#include "formats/java_text_layout.h"

#include <string.h>

void java_text_add(struct scratch *out, const char *text, size_t length, bool is_class)
{
    scratch_add(out, text, length);
    if (!out->failed && length)
        out->size -= length - java_text_convert(out->data + out->size - length, length, is_class);
}

void java_text_add_string(struct scratch *out, const char *text)
{
    java_text_add(out, text, text ? strlen(text) : 0, false);
    scratch_add(out, "", 1);
}

void java_text_add_class(struct scratch *out, const char *signature)
{
    size_t length = signature ? strlen(signature) : 0, wrapped = length > 2 && *signature == 'L';
    if (length)
        java_text_add(out, signature + wrapped, length - 2 * wrapped, true);
}
