#include "recording/code_producer.h"

#include <string.h>

enum code_producer code_producer_named(const char *name)
{
    if (!name)
        return PRODUCER_NONE;
    for (int producer = PRODUCER_OTHER + 1; producer < PRODUCER_COUNT; producer++)
        if (strcmp(code_producer_name((enum code_producer)producer), name) == 0)
            return (enum code_producer)producer;
    return PRODUCER_OTHER;
}
