/* Private to <kiln/single_source.h>: a preprocessor loop over a parenthesised list. */
#ifndef KILN_EACH_H
#define KILN_EACH_H
#pragma GCC system_header

/* clang-format off */
#define KILN_QUOTE_(...) #__VA_ARGS__
#define KILN_UNWRAP_(...) __VA_ARGS__
#define KILN_APPLY_(f, ...) f(__VA_ARGS__)
#define KILN_PASTE_(a, b) KILN_PASTE_NOW_(a, b)
#define KILN_PASTE_NOW_(a, b) a##b

/* KILN_IS_LIST_ tells whether `x` is in parentheses. KILN_LIST_OR_ gives `x` if so, else
 * `other`. */
#define KILN_IS_LIST_(x) KILN_SECOND_(KILN_IF_LIST_ x, 0, ~)
#define KILN_IF_LIST_(...) ~, 1
#define KILN_LIST_OR_(x, other) KILN_BY_LIST_(x, x, other)
#define KILN_BY_LIST_(x, then, other) KILN_PASTE_(KILN_LIST_OR_, KILN_IS_LIST_(x))(then, other)
#define KILN_LIST_OR_0(x, other) other
#define KILN_LIST_OR_1(x, other) x

/* Expands f(name, n, item) for each item, with n counting down to 1. () and (void) have none. */
#define KILN_EACH_(f, name, list) KILN_EACH_OF_(f, name, KILN_UNWRAP_ list)
#define KILN_EACH_OF_(f, name, ...) KILN_PASTE_(KILN_EACH_, KILN_COUNT_(__VA_ARGS__))(f, name, __VA_ARGS__)

/* Counts the items. If the first is empty or just `void`, pasting forms a call of KILN_NONE_, which
 * puts a 0 in second place, where KILN_SECOND_ picks it up. */
#define KILN_COUNT_(...) KILN_SECOND_(KILN_IF_NONE_(__VA_ARGS__, ~), KILN_LENGTH_(__VA_ARGS__), ~)
#define KILN_IF_NONE_(first, ...) KILN_NONE_##first()
#define KILN_NONE_() ~, 0
#define KILN_NONE_void() ~, 0
#define KILN_SECOND_(...) KILN_SECOND_NOW_(__VA_ARGS__)
#define KILN_SECOND_NOW_(first, second, ...) second
#define KILN_LENGTH_(...) KILN_65TH_(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, \
    53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, \
    30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, \
    6, 5, 4, 3, 2, 1, 0)
#define KILN_65TH_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, \
    a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, \
    a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47, a48, a49, a50, a51, a52, a53, \
    a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, n, ...) n

#define KILN_EACH_0(f, k, x)
#define KILN_EACH_1(f, k, x) f(k, 1, x)
#define KILN_EACH_2(f, k, x, ...) f(k, 2, x) KILN_EACH_1(f, k, __VA_ARGS__)
#define KILN_EACH_3(f, k, x, ...) f(k, 3, x) KILN_EACH_2(f, k, __VA_ARGS__)
#define KILN_EACH_4(f, k, x, ...) f(k, 4, x) KILN_EACH_3(f, k, __VA_ARGS__)
#define KILN_EACH_5(f, k, x, ...) f(k, 5, x) KILN_EACH_4(f, k, __VA_ARGS__)
#define KILN_EACH_6(f, k, x, ...) f(k, 6, x) KILN_EACH_5(f, k, __VA_ARGS__)
#define KILN_EACH_7(f, k, x, ...) f(k, 7, x) KILN_EACH_6(f, k, __VA_ARGS__)
#define KILN_EACH_8(f, k, x, ...) f(k, 8, x) KILN_EACH_7(f, k, __VA_ARGS__)
#define KILN_EACH_9(f, k, x, ...) f(k, 9, x) KILN_EACH_8(f, k, __VA_ARGS__)
#define KILN_EACH_10(f, k, x, ...) f(k, 10, x) KILN_EACH_9(f, k, __VA_ARGS__)
#define KILN_EACH_11(f, k, x, ...) f(k, 11, x) KILN_EACH_10(f, k, __VA_ARGS__)
#define KILN_EACH_12(f, k, x, ...) f(k, 12, x) KILN_EACH_11(f, k, __VA_ARGS__)
#define KILN_EACH_13(f, k, x, ...) f(k, 13, x) KILN_EACH_12(f, k, __VA_ARGS__)
#define KILN_EACH_14(f, k, x, ...) f(k, 14, x) KILN_EACH_13(f, k, __VA_ARGS__)
#define KILN_EACH_15(f, k, x, ...) f(k, 15, x) KILN_EACH_14(f, k, __VA_ARGS__)
#define KILN_EACH_16(f, k, x, ...) f(k, 16, x) KILN_EACH_15(f, k, __VA_ARGS__)
#define KILN_EACH_17(f, k, x, ...) f(k, 17, x) KILN_EACH_16(f, k, __VA_ARGS__)
#define KILN_EACH_18(f, k, x, ...) f(k, 18, x) KILN_EACH_17(f, k, __VA_ARGS__)
#define KILN_EACH_19(f, k, x, ...) f(k, 19, x) KILN_EACH_18(f, k, __VA_ARGS__)
#define KILN_EACH_20(f, k, x, ...) f(k, 20, x) KILN_EACH_19(f, k, __VA_ARGS__)
#define KILN_EACH_21(f, k, x, ...) f(k, 21, x) KILN_EACH_20(f, k, __VA_ARGS__)
#define KILN_EACH_22(f, k, x, ...) f(k, 22, x) KILN_EACH_21(f, k, __VA_ARGS__)
#define KILN_EACH_23(f, k, x, ...) f(k, 23, x) KILN_EACH_22(f, k, __VA_ARGS__)
#define KILN_EACH_24(f, k, x, ...) f(k, 24, x) KILN_EACH_23(f, k, __VA_ARGS__)
#define KILN_EACH_25(f, k, x, ...) f(k, 25, x) KILN_EACH_24(f, k, __VA_ARGS__)
#define KILN_EACH_26(f, k, x, ...) f(k, 26, x) KILN_EACH_25(f, k, __VA_ARGS__)
#define KILN_EACH_27(f, k, x, ...) f(k, 27, x) KILN_EACH_26(f, k, __VA_ARGS__)
#define KILN_EACH_28(f, k, x, ...) f(k, 28, x) KILN_EACH_27(f, k, __VA_ARGS__)
#define KILN_EACH_29(f, k, x, ...) f(k, 29, x) KILN_EACH_28(f, k, __VA_ARGS__)
#define KILN_EACH_30(f, k, x, ...) f(k, 30, x) KILN_EACH_29(f, k, __VA_ARGS__)
#define KILN_EACH_31(f, k, x, ...) f(k, 31, x) KILN_EACH_30(f, k, __VA_ARGS__)
#define KILN_EACH_32(f, k, x, ...) f(k, 32, x) KILN_EACH_31(f, k, __VA_ARGS__)
#define KILN_EACH_33(f, k, x, ...) f(k, 33, x) KILN_EACH_32(f, k, __VA_ARGS__)
#define KILN_EACH_34(f, k, x, ...) f(k, 34, x) KILN_EACH_33(f, k, __VA_ARGS__)
#define KILN_EACH_35(f, k, x, ...) f(k, 35, x) KILN_EACH_34(f, k, __VA_ARGS__)
#define KILN_EACH_36(f, k, x, ...) f(k, 36, x) KILN_EACH_35(f, k, __VA_ARGS__)
#define KILN_EACH_37(f, k, x, ...) f(k, 37, x) KILN_EACH_36(f, k, __VA_ARGS__)
#define KILN_EACH_38(f, k, x, ...) f(k, 38, x) KILN_EACH_37(f, k, __VA_ARGS__)
#define KILN_EACH_39(f, k, x, ...) f(k, 39, x) KILN_EACH_38(f, k, __VA_ARGS__)
#define KILN_EACH_40(f, k, x, ...) f(k, 40, x) KILN_EACH_39(f, k, __VA_ARGS__)
#define KILN_EACH_41(f, k, x, ...) f(k, 41, x) KILN_EACH_40(f, k, __VA_ARGS__)
#define KILN_EACH_42(f, k, x, ...) f(k, 42, x) KILN_EACH_41(f, k, __VA_ARGS__)
#define KILN_EACH_43(f, k, x, ...) f(k, 43, x) KILN_EACH_42(f, k, __VA_ARGS__)
#define KILN_EACH_44(f, k, x, ...) f(k, 44, x) KILN_EACH_43(f, k, __VA_ARGS__)
#define KILN_EACH_45(f, k, x, ...) f(k, 45, x) KILN_EACH_44(f, k, __VA_ARGS__)
#define KILN_EACH_46(f, k, x, ...) f(k, 46, x) KILN_EACH_45(f, k, __VA_ARGS__)
#define KILN_EACH_47(f, k, x, ...) f(k, 47, x) KILN_EACH_46(f, k, __VA_ARGS__)
#define KILN_EACH_48(f, k, x, ...) f(k, 48, x) KILN_EACH_47(f, k, __VA_ARGS__)
#define KILN_EACH_49(f, k, x, ...) f(k, 49, x) KILN_EACH_48(f, k, __VA_ARGS__)
#define KILN_EACH_50(f, k, x, ...) f(k, 50, x) KILN_EACH_49(f, k, __VA_ARGS__)
#define KILN_EACH_51(f, k, x, ...) f(k, 51, x) KILN_EACH_50(f, k, __VA_ARGS__)
#define KILN_EACH_52(f, k, x, ...) f(k, 52, x) KILN_EACH_51(f, k, __VA_ARGS__)
#define KILN_EACH_53(f, k, x, ...) f(k, 53, x) KILN_EACH_52(f, k, __VA_ARGS__)
#define KILN_EACH_54(f, k, x, ...) f(k, 54, x) KILN_EACH_53(f, k, __VA_ARGS__)
#define KILN_EACH_55(f, k, x, ...) f(k, 55, x) KILN_EACH_54(f, k, __VA_ARGS__)
#define KILN_EACH_56(f, k, x, ...) f(k, 56, x) KILN_EACH_55(f, k, __VA_ARGS__)
#define KILN_EACH_57(f, k, x, ...) f(k, 57, x) KILN_EACH_56(f, k, __VA_ARGS__)
#define KILN_EACH_58(f, k, x, ...) f(k, 58, x) KILN_EACH_57(f, k, __VA_ARGS__)
#define KILN_EACH_59(f, k, x, ...) f(k, 59, x) KILN_EACH_58(f, k, __VA_ARGS__)
#define KILN_EACH_60(f, k, x, ...) f(k, 60, x) KILN_EACH_59(f, k, __VA_ARGS__)
#define KILN_EACH_61(f, k, x, ...) f(k, 61, x) KILN_EACH_60(f, k, __VA_ARGS__)
#define KILN_EACH_62(f, k, x, ...) f(k, 62, x) KILN_EACH_61(f, k, __VA_ARGS__)
#define KILN_EACH_63(f, k, x, ...) f(k, 63, x) KILN_EACH_62(f, k, __VA_ARGS__)
#define KILN_EACH_64(f, k, x, ...) f(k, 64, x) KILN_EACH_63(f, k, __VA_ARGS__)
/* clang-format on */

#endif
