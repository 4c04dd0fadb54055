/* A grammar with random choices. In a rule, `$x` expands rule x, and `#` is a small number.
 *
 * Each statement is made at a level, the group of threads that are sure to get there together, and
 * barriers and warp functions appear only where theirs do. u0 and u1 are the same in a block, a0
 * and a1 tend to step evenly from lane to lane, and the rest hold anything. */
#include "generator.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum { BLOCK, WARP, THREAD } level;

typedef struct {
    FILE *out;
    uint64_t state;
    int statements_left, expression_depth, nesting, names;
    int loop_level; /* of the innermost loop; -1 outside */
} generator;

static unsigned below(generator *g, unsigned n) {
    g->state = g->state * 6364136223846793005U + 1442695040888963407U;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every rule has a choice
    return (unsigned)((g->state >> 33) % n);
}

/* The first `leaves` choices end the recursion. */
typedef struct {
    char name;
    unsigned leaves;
    const char *choices[48];
} rule;

/* Every expression is unsigned, so that its remainder is a valid index or count. */
// clang-format off
static const rule rules[] = {
    {'k', 14, {"1u", "2u", "3u", "4u", "7u", "16u", "31u", "32u", "33u", "64u", "255u", "0x7ffffff0u",
               "0xffffffe5u", "0x80000000u"}},
    {'o', 6, {"+", "-", "*", "^", "&", "|"}},
    {'r', 6, {"<", "<=", ">", ">=", "==", "!="}},
    {'v', 4, {"v0", "v1", "v2", "v3"}},
    {'u', 8, {"u0", "u1", "n", "blockIdx.x", "blockIdx.y", "blockDim.x", "#u", "$k", "($u $o $u)",
              "in[$u % 64]", "($u >> #)"}},
    {'w', 3, {"(t / warpSize)", "(t / warpSize + #)", "u0", "($w $o $u)"}},
    {'a', 8, {"t", "id", "threadIdx.x", "threadIdx.y", "a0", "a1", "lane", "threadIdx.z",
              "($a + $u)", "($a + #)", "($a - #)", "($u - $a)", "($a + $a)", "($a * #)", "($a << 2)",
              "($a >> #)", "($a & $k)", "($a + $k)",
              "(unsigned)(unsigned char)$a", "(unsigned)(short)$a",
              "($a ^ $u)", "min($a + 0u, $u + 0u)", "($a % ($u | 1))", "($a / ($u | 1))", "(~$a)",
              "(threadIdx.y * $u + threadIdx.x)", "($u & 1 ? $a : $a)"}},
    {'e', 4, {"$v", "$v", "$a", "$u", "($e $o $e)", "($e $o $e)", "($e + $e)", "($e >> ($e & 31))",
              "($e << ($e & 31))", "($e / ($e | 1))", "($e % ($u | 1))", "($c ? $e : $e)",
              "(unsigned)((int)$e / (int)($e % 99 + 1))", "(unsigned)((int)$e % -(int)($u % 99 + 2))",
              "(unsigned)((long long)(int)$a >> 20)", "(unsigned)((wide)$a * 3 >> 8)",
              "(unsigned)(((wide)$e << #) / ($e | 1))", "in[$e % 4096]", "in[$a % 4096]",
              "guarded(in, $a, 200)", "signed_guarded(in + 256, $a)", "guarded(in, $a, $u % 999)",
              "guarded((const unsigned char *)in, $a, 300)", "guarded((const short *)in, $a, 300)",
              "in[t * # + #]", "in[2000 - (int)t]", "in[(int)threadIdx.y * 9 + #]",
              "sum(((const uint4 *)in)[t + #])", "((const uint3 *)in)[t].z", "mine[$e % 6]",
              "mine[$u % 6]", "(bytes[$e % 8] + 0u)", "*pick", "(__popc($e) + 0u)", "(__clz($e) + 0u)",
              "max($e + 0u, $e + 0u)",
              "(unsigned)((float)$e * 0.37f - (float)(int)$a)", "(unsigned)(int)((double)$e * 1.5)",
              "__umulhi($e, $e)", "table[$e % 5]", "(unsigned)(big >> #)"}},
    {'c', 4, {"$v & 1", "t $r #", "t % 3 == 0", "threadIdx.y $r #", "$e $r $e", "$a $r $u", "$a $r $k",
              "(int)$a $r (int)$u", "t $r 32 * #", "($c) && ($c)", "($c) || ($c)", "$e & 4"}},
    {'U', 2, {"u0 & 1", "n $r #", "$u $r $u", "$u & 2"}},
    {'W', 1, {"t / warpSize $r #", "$w & 1"}},
    /* Statements, by the level that they need. */
    {'T', 0, {"$v = $e;", "$v += $e;", "$v ^= $e;", "$v = $v * 3 + $e;", "a0 = $a;", "a1 += $u;",
              "big = big * 5 + $e;", "mine[$e % 6] += $e;", "mine[$u % 6] = $e;", "bytes[$e % 8] = $e;",
              "pick = &mine[$e % 6];", "*pick ^= $e;", "cells[# % 4 * total + id] += $e;",
              "cells[4 * total + 2 * id] += $e; cells[4 * total + 2 * id + 1] ^= $e;",
              "((unsigned char *)(cells + 6 * total))[id] += $e;", "cells[8 * total - 1 - id] += $e;",
              "atomicAdd(&out[$e % 8], $e);", "atomicAdd(&out[$u % 8], $e);", "atomicMax(&out[8], $e);",
              "atomicXor(&out[9], $e);", "atomicMin((int *)&out[10], (int)$e);",
              "atomicAdd(&tally[$e % 4], $e);", "{ unsigned x = v0; v0 = v1; v1 = x; }"}},
    {'S', 0, {"$v += shuffled(~0ull, $e, $e);", "$v += shuffled(~0ull, $e, lane ^ #);",
              "$v += shuffled(~0ull, $e, $u);", "$v ^= fold(__ballot_sync(all, $c));",
              "{ bool c = $c; lanes m = __ballot_sync(all, c); if (c) $v += shuffled(m, $e, $e); }",
              "$v += __any_sync(all, $c) != 0;",
              "s[t] = $e; __syncwarp(); $v += s[t ^ 1 ^ (t + 1 == size && size % 2)]; __syncwarp();"}},
    {'B', 0, {"s[t] = $e; __syncthreads(); $v += s[$e % size]; __syncthreads();",
              "s[t] = $e; __syncthreads(); $v ^= guarded(s, $a, size); __syncthreads();",
              "s[t] += $e; __syncthreads(); $v += s[size - 1 - t]; __syncthreads();",
              "__syncthreads();", "$v += __syncthreads_count($c);", "u0 = $u;", "u1 += $u;"}},
};
// clang-format on

static void expand(generator *g, const char *text) {
    for (; *text; text++) {
        if (*text == '#') {
            fprintf(g->out, "%u", below(g, 10));
        } else if (*text != '$') {
            fputc(*text, g->out);
        } else {
            const rule *r = rules;
            for (text++; r->name != *text;) r++;
            unsigned count = 0;
            while (r->choices[count]) count++;
            bool must_end = r->leaves && (int)below(g, 4) < g->expression_depth - 1;
            g->expression_depth++;
            expand(g, r->choices[below(g, must_end ? r->leaves : count)]);
            g->expression_depth--;
        }
    }
}

static void statement(generator *g, level at);

static void body(generator *g, level at) {
    expand(g, "{\n");
    g->nesting++;
    for (unsigned n = 1 + below(g, 3); n--;) statement(g, at);
    g->nesting--;
    expand(g, "}\n");
}

static const char *const conditions[] = {"$U", "$W", "$c"}, *const counts[] = {"$u", "$w", "$e"};

static void condition(generator *g, level at, const char *then) {
    expand(g, "if (");
    expand(g, conditions[at]);
    fprintf(g->out, ") %s", then);
}

static void loop(generator *g, level inner) {
    int name = g->names++, outer = g->loop_level;
    bool strides = inner == THREAD && !below(g, 3);
    fprintf(g->out, "for (unsigned k%d = %s, end = ", name, strides ? "id" : "0");
    expand(g, counts[inner]);
    if (strides)
        fprintf(g->out, " %% 2000; k%d < end; k%d += blockDim.x * gridDim.x * 8) { v0 += in[k%d];",
                name, name, name);
    else
        fprintf(g->out, " %% 5; k%d < end; k%d++) { v1 += k%d;", name, name, name);
    g->loop_level = (int)inner;
    body(g, inner);
    g->loop_level = outer;
    expand(g, "}\n");
}

static void statement(generator *g, level at) {
    level inner = below(g, 2) ? at : (level)(at + below(g, THREAD + 1 - at));
    unsigned kind = below(g, g->statements_left-- > 0 && g->nesting < 4 ? 20 : 11);
    if (kind < 5) {
        expand(g, kind < 3 && at == BLOCK ? "$B\n" : at <= WARP ? "$S\n" : "$T\n");
    } else if (kind < 10 || (kind == 10 && g->loop_level != (int)at)) {
        expand(g, "$T\n");
    } else if (kind == 10) {
        condition(g, at, below(g, 2) ? "break;\n" : "continue;\n");
    } else if (kind < 14) {
        condition(g, inner, "");
        body(g, inner);
        if (below(g, 2)) return;
        expand(g, "else ");
        body(g, inner);
    } else if (kind < 17) {
        loop(g, inner);
    } else if (kind == 17) {
        expand(g, "if ($e % 7 == 0) { cells[11 * total + id] = v0 + v3; return; }\n");
    } else if (kind == 18) {
        int name = g->names++;
        condition(g, THREAD, "");
        fprintf(g->out, "goto skip%d;\n", name);
        body(g, THREAD);
        fprintf(g->out, "skip%d:;\n", name);
    } else {
        expand(g, "switch ($e % 4) { case 0: $T case 1: $T break; case 2: ");
        body(g, THREAD);
        expand(g, "}\n");
    }
}

static const char opening[] =
    "typedef unsigned long long wide;\n"
    "typedef decltype(__activemask()) lanes;\n"
    "__constant__ unsigned table[5] = {3, 1, 4, 1, 5};\n"
    "template <class T> unsigned guarded(const T *p, unsigned i, unsigned n) { return i < n ? p[i] "
    ": 9; }\n"
    "unsigned signed_guarded(const unsigned *p, int i) { return i >= -256 && i < 99 ? p[i] : 9; }\n"
    "unsigned sum(uint4 v) { return v.x + 2 * v.y + 3 * v.z + 4 * v.w; }\n"
    "unsigned fold(wide w) { return w + 3 * (w >> 32); }\n"
    "unsigned shuffled(wide mask, unsigned v, unsigned from) {\n"
    "  wide present = __ballot_sync(mask, 1);\n"
    "  v = __shfl_sync(present, v, from % warpSize);\n"
    "  return present >> from % warpSize & 1 ? v : 5;\n"
    "}\n"
    "extern \"C\" __global__ void run(unsigned *out, const unsigned *in, unsigned n) {\n"
    "__shared__ unsigned s[256], tally[4];\n"
    "const lanes all = ~lanes();\n"
    "const unsigned size = blockDim.x * blockDim.y * blockDim.z, total = size * gridDim.x * "
    "gridDim.y;\n"
    "const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n"
    "const unsigned id = (blockIdx.y * gridDim.x + blockIdx.x) * size + t, lane = t % warpSize;\n"
    "unsigned *cells = out + 16, u0 = n, u1 = blockIdx.x, a0 = id, a1 = threadIdx.x * 2;\n"
    "unsigned v0 = in[id], v1 = t, v2 = 7, v3 = in[t + 5000], mine[6] = {v0, 1, v3}, *pick = "
    "mine;\n"
    "unsigned char bytes[8] = {1, 2, 3};\n"
    "wide big = v0;\n";

static const int shapes[][3] = {
    {32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {96, 1, 1}, {32, 3, 1},
    {64, 2, 2}, {16, 4, 1}, {16, 8, 2},  {8, 8, 1},   {4, 8, 2},  {16, 3, 1},
    {1, 1, 1},  {7, 1, 1},  {33, 1, 1},  {100, 1, 1}, {5, 7, 1},  {3, 2, 5},
    {40, 2, 1}, {1, 50, 1}, {48, 1, 1},  {12, 12, 1},
};

random_kernel random_kernel_from(uint64_t seed) {
    random_kernel kernel = {0};
    size_t length;
    generator g = {open_memstream(&kernel.text, &length), seed * 0x9e3779b97f4a7c15U,
                   .loop_level = -1};
    const int *block = shapes[below(&g, sizeof shapes / sizeof *shapes)];
    int64_t across = 1 + below(&g, 3), down = 1 + below(&g, 2);
    kernel.range = kiln_blocks3(across, down, 1, block[0], block[1], block[2]);
    kernel.output_words =
        COUNTER_WORDS + (size_t)(across * down * block[0] * block[1] * block[2]) * WORDS_PER_THREAD;

    /* A third of the kernels have no use for blocks or warps, and are vectorised differently. */
    level top = below(&g, 3) ? BLOCK : THREAD;
    fputs(opening, g.out);
    if (top == BLOCK)
        fputs(
            "s[t] = v0;\nfor (unsigned k = t; k < 4; k += size) tally[k] = 0;\n__syncthreads();\n",
            g.out);
    else
        fputs("#define tally out\n", g.out);
    for (g.statements_left = 4 + (int)below(&g, 12); g.statements_left > 0;) statement(&g, top);
    if (top == BLOCK) fputs("__syncthreads();\nv2 += tally[t % 4];\n", g.out);
    fputs("cells[8 * total + id] = v0 + 3 * v1 + 5 * v2 + 7 * v3;\n"
          "cells[9 * total + id] = a0 + 3 * a1 + 5 * u0 + 7 * u1 + fold(big);\n"
          "cells[10 * total + id] = mine[v1 % 6] + bytes[v2 % 8];\n}\n",
          g.out);
    fclose(g.out);
    return kernel;
}
