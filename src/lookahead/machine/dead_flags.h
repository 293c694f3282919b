/* Most instructions that set the flags are followed by another that does, and computing flags is slow. */
#pragma once

#include "lookahead/machine/translation.h"

/* Makes the operations of one block leave out the flags that none of them reads and that do not last to its end. */
void dead_flags_remove(op_list *ops);
