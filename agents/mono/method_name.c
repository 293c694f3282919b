#include "mono/method_name.h"

#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/loader.h>

static char unknown[] = "";

struct method_name method_name_of(MonoMethod *method)
{
    MonoMethodSignature *signature = mono_method_signature(method);
    char *class = mono_type_get_name(mono_class_get_type(mono_method_get_class(method)));
    char *name = (char *)mono_method_get_name(method);
    char *parameters = signature ? mono_signature_get_desc(signature, 1) : NULL;
    return (struct method_name){.class = class ? class : unknown,
                                .method = name ? name : unknown,
                                .parameters = parameters ? parameters : unknown};
}

void method_name_free(struct method_name *name)
{
    if (name->class != unknown)
        mono_free(name->class);
    if (name->parameters != unknown)
        mono_free(name->parameters);
}
