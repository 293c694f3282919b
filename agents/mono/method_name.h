/* A method's name, in the three parts that Mono's probes give. */
#pragma once

#include <mono/metadata/class.h>

/* No part is NULL. */
struct method_name {
    char *class;      /* An example is "System.Collections.Generic.List<System.Int32>". */
    char *method;     /* An example is "Insert". */
    char *parameters; /* An example is "int,int". */
};

struct method_name method_name_of(MonoMethod *method);
void method_name_free(struct method_name *name);
