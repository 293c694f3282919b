/* Small functions that are inlined into each other, from a header in a folder of its own. */
#pragma once

/* dwz leaves alone files that have too little in common. */
#ifdef MANY_TYPES
#include <stdio.h>
#endif

#define INLINED static inline __attribute__((always_inline))
#define KEPT __attribute__((noinline))

typedef unsigned long word;

INLINED word stir(word x)
{
    x ^= x >> 13;
    return x * 0x7f4a7c15;
}

INLINED word twice(word x)
{
    x = stir(x);
    return stir(x + 1);
}

/* A linker that drops this leaves its lines at small addresses, where they cover all the code that it kept. */
#define FOUR(statement)                                                                                                \
    statement;                                                                                                         \
    statement;                                                                                                         \
    statement;                                                                                                         \
    statement
#define LONG_BODY(x) FOUR(FOUR(FOUR(__asm__ volatile(".skip 160" : "+r"(x)); x = twice(x))))

#ifdef __cplusplus
extern "C" {
#endif
word churn(word n);
word first_twin(word n);
word second_twin(word n);
word distant_twin(word n);
word with_rare_path(word n);
word from_other_unit(word n);
word assembled(word n);
#ifdef __cplusplus
}
#endif
