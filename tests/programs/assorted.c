/* Runs a little of everything that compilers and the C library make instructions for, until it is ended. */
#include <math.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

enum { COUNT = 96 };

static _Thread_local uint64_t state = 1;
static volatile uint64_t sink;

static uint64_t next(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

APART static uint64_t integers(uint64_t a, int64_t b)
{
    unsigned __int128 wide = (unsigned __int128)a * (uint64_t)b << (a & 63);
    int product;
    uint64_t sum =
        (uint64_t)(wide >> 70) + (uint64_t)(wide % (a | 1)) + __builtin_mul_overflow((int)a, (short)b, &product);
    sum += (uint64_t)(b / ((int8_t)a | 64)) + (uint16_t)a % ((uint8_t)b | 1) + (uint32_t)a / 7 + (uint64_t)(b % 1000);
    sum += __builtin_popcountll(a) + __builtin_clzll(a | 1) + __builtin_ctz((unsigned)b | 256) +
           __builtin_bswap32((uint32_t)a);
    sum += (a << (b & 63) | a >> (-b & 63)) + (a & (a - 1)) + (a & ~(uint64_t)b) + (a & ((1ULL << (b & 31)) - 1));
    return sum + (a < (uint64_t)b ? (uint8_t)a : (uint64_t)(int16_t)b) + (uint64_t)product;
}

APART static uint64_t floats(double x, float y)
{
    double z = sqrt(fabs(x)) * y + floor(x / 3) - fmin(x, y) + fma(x, 0.5, y);
    return (z > y ? (uint64_t)(int64_t)fmod(z, 1e6) : (uint64_t)lrint(sin(x) * 100)) +
           (uint64_t)(exp(y / 256) + log(fabs(x) + 1));
}

APART static uint64_t vectors(void)
{
    int32_t words[COUNT], sum = 0, most = 0;
    uint8_t bytes[COUNT];
    float singles[COUNT];
    uint32_t seed = (uint32_t)next();
    for (int i = 0; i < COUNT; i++)
        bytes[i] = (uint8_t)(seed * (uint32_t)i >> 9);
    for (int i = 0; i < COUNT; i++)
        words[i] = bytes[i] > 100 ? bytes[i] * 3 : -bytes[i];
    for (int i = 0; i < COUNT; i++)
        singles[i] = (float)words[bytes[i] % COUNT] * 0.25F;
    for (int i = 0; i < COUNT; i++) {
        sum += (int)singles[i];
        most = words[i] > most ? words[i] : most;
    }
    return (uint64_t)(sum + most);
}

APART static uint64_t strings(void)
{
    char text[200], copy[200];
    snprintf(text, sizeof text, "%lu, %.3f and %*s.", (unsigned long)next(), (double)(next() % 9999) / 7,
             (int)(next() % 90), "x");
    size_t length = strlen(text);
    char *heap = calloc(1, length + next() % 3000 + 1);
    memmove(strcpy(copy, text) + 1, copy, length);
    memcpy(heap, copy, length);
    uint64_t sum =
        (uint64_t)(strcmp(text, heap) + memcmp(text, copy + 1, length) + (strrchr(text, ' ') - strchr(text, ',')));
    sum += strcspn(text, "xyz") + (uint64_t)(strstr(text, "and") - text) + strtoul(text, NULL, 10);
    free(heap);
    return sum;
}

static int by_value(const void *a, const void *b)
{
    return *(const short *)a - *(const short *)b;
}

APART static uint64_t control(unsigned choice)
{
    static atomic_ulong shared;
    static jmp_buf place;
    short items[12];
    unsigned long expected = shared;
    switch (choice % 7) {
    case 0:
        for (int i = 0; i < 12; i++)
            items[i] = (short)next();
        qsort(items, 12, sizeof *items, by_value);
        return (uint64_t)items[3];
    case 1:
        return atomic_fetch_add(&shared, choice);
    case 2:
        return atomic_compare_exchange_strong(&shared, &expected, choice) + atomic_exchange(&shared, 3);
    case 3:
        if (!_setjmp(place))
            _longjmp(place, 1);
        return 5;
    case 4:
        return atomic_fetch_or(&shared, 64) & 64;
    default:
        return control(choice / 7 + 1) + 1;
    }
}

int main(void)
{
    for (;;) {
        for (int i = 0; i < 8; i++)
            sink += integers(next(), (int64_t)next()) + control((unsigned)next()) +
                    floats((double)(int32_t)next() / 64, (float)(int8_t)next());
        sink += vectors() + strings();
    }
}
