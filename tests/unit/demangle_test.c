#include "support.h"

#include "base/text.h"
#include "capture/symbols/demangle.h"

#define HASH "17h0123456789abcdefE"

static void assert_demangles(const char *symbol, const char *name)
{
    AUTO(arena_free) struct arena arena = {0};
    assert_string_equal(demangle(&arena, symbol).name, name);
}

TEST(legacy_rust_names_lose_their_escapes_hashes_and_suffixes)
{
    assert_demangles("_ZN1r13gr$uf6$$udf$e" HASH, "r::größe");
    assert_demangles("_ZN48_$LT$r..Acc$LT$T$C$$RF$str$GT$$u20$as$u20$Sp$GT$4spin" HASH, "<r::Acc<T,&str> as Sp>::spin");
    assert_demangles("_ZN1r1f28_$u7b$$u7b$closure$u7d$$u7d$" HASH ".llvm.123", "r::f::{{closure}}");
    assert_demangles("_ZN1r1f" HASH "@plt", "r::f@plt");
}

TEST(escapes_of_what_a_terminal_could_act_on_stay_escapes)
{
    assert_demangles("_ZN1r19a$u1b$$u202e$$u0$$u" HASH, "r::a$u1b$$u202e$$u0$$u");
}

TEST(every_printable_character_survives_its_escape)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        uint32_t code_point = (uint32_t)random_below(&seed, 0x110000 >> round % 14);
        if (!code_point_is_printable(code_point) || (code_point >= 0xd800 && code_point < 0xe000))
            continue;
        AUTO(arena_free) struct arena arena = {0};
        const char *escape = arena_format(&arena, "a$u%x$", code_point);
        const char *name = demangle(&arena, arena_format(&arena, "_ZN%zu%s" HASH, strlen(escape), escape)).name + 1;
        assert_int_equal(text_next(&name), code_point);
        assert_string_equal(name, "");
    }
}

TEST(long_cxx_symbols_and_clones_are_demangled)
{
    AUTO(buffer_free) struct buffer symbol = {0};
    buffer_print(&symbol, "_ZN2ns4longE");
    for (int i = 0; i < 300; i++)
        buffer_printf(&symbol, "7Type%03d", i);
    assert_demangles(buffer_text(&symbol), "ns::long");
    assert_demangles("_ZN2ns1fEi.constprop.0.isra.0", "ns::f");
}

RUN_TESTS(CASE(legacy_rust_names_lose_their_escapes_hashes_and_suffixes),
          CASE(escapes_of_what_a_terminal_could_act_on_stay_escapes),
          CASE(every_printable_character_survives_its_escape), CASE(long_cxx_symbols_and_clones_are_demangled))
