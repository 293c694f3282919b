/*
 * Tells which numbers in some code are addresses, and so differ from run to run. A number counts as one only on
 * evidence, since a constant that is taken for an address hides a change.
 */
#pragma once

#include "analyze/model/diff.h"
#include "isa/operation.h"

/* The part of an instruction's text that is an address, or a piece of one. A branch's target is not told here. */
enum address_part { ADDRESS_IS_NOWHERE, ADDRESS_IS_CONSTANT, ADDRESS_IS_DISPLACEMENT, ADDRESS_IS_LAST_OPERAND };

/* `operations` has an entry for each instruction of the subject, and so has the result, which the caller frees. */
NEVER_NULL enum address_part *moving_addresses_find(const struct diff_subject *subject,
                                                    const struct operation *operations);
