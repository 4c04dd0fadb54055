/* The C header <stddef.h>. size_t, ptrdiff_t and NULL are built in. */
#pragma once

#undef offsetof
#ifdef __clang__
#define offsetof(type, member) __builtin_offsetof(type, member)
#else
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif

typedef struct __kiln_max_align {
    alignas(16) char __bytes[32];
} max_align_t;
