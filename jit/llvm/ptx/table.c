/* The instructions, types and special registers that the CPU has. */
#include "internal.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const type types[] = {
    {"b8", "u8", 8, 1},       {"b16", "u16", 16, 1},   {"b32", "u32", 32, 1},
    {"b64", "u64", 64, 1},    {"u8", "u8", 8, 1},      {"u16", "u16", 16, 1},
    {"u32", "u32", 32, 1},    {"u64", "u64", 64, 1},   {"s8", "s8", 8, 1},
    {"s16", "s16", 16, 1},    {"s32", "s32", 32, 1},   {"s64", "s64", 64, 1},
    {"f16", "f16", 16, 1},    {"bf16", "bf16", 16, 1}, {"f32", "float", 32, 1},
    {"f64", "double", 64, 1}, {"tf32", "u32", 32, 1},  {"pred", "bool", 8, 1},
    {"u16x2", "u16", 32, 2},  {"s16x2", "s16", 32, 2}, {"f16x2", "f16", 32, 2},
    {"bf16x2", "bf16", 32, 2}};

#define AXES(name, variable)                                                                       \
    {name ".x", variable ".x"}, {name ".y", variable ".y"}, {name ".z", variable ".z"}

static const struct {
    const char *name, *code;
} special_registers[] = {AXES("%tid", "threadIdx"),
                         AXES("%ntid", "blockDim"),
                         AXES("%ctaid", "blockIdx"),
                         AXES("%nctaid", "gridDim"),
                         {"%laneid", "__kiln_lane()"},
                         {"%lanemask_eq", "(1u << __kiln_lane())"},
                         {"%lanemask_lt", "~(~0u << __kiln_lane())"},
                         {"%lanemask_le", "~(~1u << __kiln_lane())"},
                         {"%lanemask_ge", "(~0u << __kiln_lane())"},
                         {"%lanemask_gt", "(~1u << __kiln_lane())"},
                         {"%warpid", "warp_number()"},
                         {"%nwarpid", "64"},
                         {"%smid", "0"},
                         {"%nsmid", "1"},
                         {"%dynamic_smem_size", "__kiln_dynamic_shared_bytes()"},
                         {"%clock", "clock64()"},
                         {"%clock_hi", "(clock64() >> 32)"},
                         {"%clock64", "clock64()"},
                         {"%globaltimer", "__kiln_nanoseconds()"},
                         {"%globaltimer_lo", "__kiln_nanoseconds()"},
                         {"%globaltimer_hi", "(__kiln_nanoseconds() >> 32)"},
                         {"WARP_SZ", "__KILN_WARP_SIZE"}};

/* Lists of types. */
#define WORDS "u32 s32 "
#define LARGE WORDS "u64 s64 "
#define INTEGERS LARGE "u16 s16 "
#define ALL_INTEGERS INTEGERS "u8 s8 "
#define PACKED INTEGERS "u16x2 s16x2 "
#define BITS "b16 b32 b64 "
#define FLOATS "f32 f64 "
#define SHORTS "f16 bf16 "
#define PAIRS "f16x2 bf16x2 "
#define REALS FLOATS SHORTS PAIRS
#define SCALARS BITS INTEGERS FLOATS
#define STORED BITS ALL_INTEGERS FLOATS "b8 "

/* Lists of modifiers. */
#define ROUNDING "rn rz rm rp ftz sat "
#define APPROXIMATE "approx ftz "
#define TESTS "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan ftz "
#define LOGIC "and or xor "
#define SHARED "shared "
#define SPACES SHARED "global local const "
#define ORDER "relaxed acquire release acq_rel cta gpu sys "
#define HINTS                                                                                      \
    "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate "         \
    "L2::evict_normal L2::evict_first L2::evict_last L2::cache_hint L2::64B L2::128B L2::256B "
#define ACCESS SPACES ORDER HINTS "v2 v4 v8 weak volatile mmio "
#define BARRIER "cta aligned "

// clang-format off
#define ATOMIC(name, types, function) \
    {"atom." name, types, SPACES ORDER HINTS, "T=aT", "ATOMIC(" function ", b)"}
#define VIDEO(name, parts, result) \
    {name, WORDS "," WORDS "," WORDS, "sat add min max clamp wrap", "u=uuu", \
     "video<T, S, R, M, " parts ">(a, b, c, [](auto x, auto y) { return " result "; })"}
#define SCALAR_VIDEO(name, result) \
    VIDEO(name, "1", result), \
    {name, WORDS "," WORDS "," WORDS, "sat clamp wrap", "u=uu", \
     "video<T, S, R, M, 1>(a, b, 0, [](auto x, auto y) { return " result "; })"}
#define PACKED_VIDEO(name, result) VIDEO(name "2", "2", result), VIDEO(name "4", "4", result)
#define ALL_VIDEO(name, result) SCALAR_VIDEO(name, result), PACKED_VIDEO(name, result)
#define BARRIERS(name) \
    {name ".sync", "", BARRIER, "=u", "__barrier_sync(a)"}, \
    {name ".sync", "", BARRIER, "=uu", "__kiln_named_barrier(a, b, true)"}, \
    {name ".arrive", "", BARRIER, "=uu", "__kiln_named_barrier(a, b, false)"}, \
    {name ".red", "u32 pred", BARRIER "popc and or", "T=up", "barrier_vote<M>(a, 0, b)"}, \
    {name ".red", "u32 pred", BARRIER "popc and or", "T=uup", "barrier_vote<M>(a, b, c)"}
#define MMA(shape, types, arguments) \
    {"mma.sync.aligned.row.col." shape, types, "satfinite rn", arguments, "multiply_tiles<T, S, R, M>(a, b, c)"}
#define MATRICES(count) \
    {"ldmatrix.sync.aligned.m8n8.x" count, "b16", SHARED "trans", count "=a", "load_tiles<M, " count ">(a)"}, \
    {"stmatrix.sync.aligned.m8n8.x" count, "b16", SHARED "trans", "=a" count, "store_tiles<M>(a, b)"}

/* An instruction takes the first rule that fits it. The columns are:
 * - the operation, with the modifiers that it must have;
 * - the types that it may have, with a comma between the lists for T, S and R;
 * - the other modifiers that it may have;
 * - its result, "=", and its inputs;
 * - the result in C++.
 * An argument has one of the instruction's types T, S and R, or is W (twice as wide as T), u (u32),
 * l (u64), p or P (a predicate) or a (an address). A digit is a list of that many
 * registers. A "|" allows a second result, the predicate q.
 *
 * The C++ calls the inputs a to e, and the modifiers M. U is an unsigned type that holds T. For a
 * type such as f16x2 it runs once for each part k. Reading and writing a float applies .ftz, .sat
 * and .relu, and converts the 16-bit types to and from float. */
static const rule rules[] = {
    {"add", PACKED, "", "T=TT", "U(a) + b"},
    {"sub", INTEGERS, "", "T=TT", "U(a) - b"},
    {"add.sat", "s32", "", "T=TT", "clamp<T>(s64(a) + b)"},
    {"sub.sat", "s32", "", "T=TT", "clamp<T>(s64(a) - b)"},
    {"mul.lo", INTEGERS, "", "T=TT", "U(a) * b"},
    {"mul.hi", INTEGERS, "", "T=TT", "high_product(a, b)"},
    {"mul.wide", WORDS "u16 s16", "", "W=TT", "wide<T>(a) * b"},
    {"mad.lo", INTEGERS, "", "T=TTT", "U(a) * b + c"},
    {"mad.hi", INTEGERS, "", "T=TTT", "U(high_product(a, b)) + c"},
    {"mad.hi.sat", "s32", "", "T=TTT", "clamp<T>(s64(high_product(a, b)) + c)"},
    {"mad.wide", WORDS "u16 s16", "", "W=TTW", "u64(wide<T>(a) * b) + c"},
    {"mul24", WORDS, "lo hi", "T=TT", "product24<M>(a, b)"},
    {"mad24", WORDS, "lo hi", "T=TTT", "U(product24<M>(a, b)) + c"},
    {"mad24.hi.sat", "s32", "", "T=TTT", "clamp<T>(s64(product24<M>(a, b)) + c)"},
    {"sad", INTEGERS, "", "T=TTT", "c + (a < b ? U(b) - a : U(a) - b)"},
    {"div", INTEGERS, "", "T=TT", "a / b"},
    {"rem", INTEGERS, "", "T=TT", "a % b"},
    {"abs", INTEGERS, "", "T=T", "a < 0 ? -U(a) : U(a)"},
    {"neg", INTEGERS, "", "T=T", "-U(a)"},
    {"min", PACKED, "relu", "T=TT", "b < a ? b : a"},
    {"max", PACKED, "relu", "T=TT", "b > a ? b : a"},
    {"dp4a", WORDS "," WORDS, "", "u=uuu", "dot<piece<T, 1>, piece<S, 1>>(a, b, 0, c)"},
    {"dp2a", WORDS "," WORDS, "lo hi", "u=uuu", "dot<piece<T, 2>, piece<S, 1>>(a, b, HAS(hi) * 2, c)"},

    {"add.cc", LARGE, "", "T=TT", "carry_sum<M, U>(a, b, 0)"},
    {"addc", LARGE, "cc", "T=TT", "carry_sum<M, U>(a, b, carry)"},
    {"sub.cc", LARGE, "", "T=TT", "carry_sum<M, U>(a, ~b, 1)"},
    {"subc", LARGE, "cc", "T=TT", "carry_sum<M, U>(a, ~b, carry)"},
    {"mad.cc", LARGE, "lo hi", "T=TTT", "carry_sum<M, U>(product<M>(a, b), c, 0)"},
    {"madc", LARGE, "lo hi cc", "T=TTT", "carry_sum<M, U>(product<M>(a, b), c, carry)"},

    {"and", BITS "pred", "", "T=TT", "a & b"},
    {"or", BITS "pred", "", "T=TT", "a | b"},
    {"xor", BITS "pred", "", "T=TT", "a ^ b"},
    {"not", BITS, "", "T=T", "~a"},
    {"not", "pred", "", "T=T", "!a"},
    {"cnot", BITS, "", "T=T", "!a"},
    {"lop3", "b32", "", "T=TTTu", "look_up(a, b, c, d)"},
    {"shl", BITS, "", "T=Tu", "U(a) << b"},
    {"shr", BITS INTEGERS, "", "T=Tu", "a >> b"},
    {"shf.l.wrap", "b32", "", "T=TTu", "__funnelshift_l(a, b, c)"},
    {"shf.r.wrap", "b32", "", "T=TTu", "__funnelshift_r(a, b, c)"},
    {"shf.l.clamp", "b32", "", "T=TTu", "__funnelshift_lc(a, b, c)"},
    {"shf.r.clamp", "b32", "", "T=TTu", "__funnelshift_rc(a, b, c)"},
    {"popc", "b32 b64", "", "u=T", "__builtin_popcountg(a)"},
    {"clz", "b32 b64", "", "u=T", "leading_zeros(a)"},
    {"brev", "b32 b64", "", "T=T", "sizeof a == 4 ? __brev(a) : __brevll(a)"},
    {"bfind", LARGE, "shiftamt", "u=T", "find_bit<M, U>(a < 0 ? ~a : a)"},
    {"fns", "b32", "", "u=uuu", "__fns(a, b, c)"},
    {"bfe", LARGE, "", "T=Tuu", "extract_field(a, b, c)"},
    {"bfi", "b32 b64", "", "T=TTuu", "insert_field(a, b, c, d)"},
    {"szext", WORDS, "clamp wrap", "T=Tu", "extract_field(a, 0, count<M>(b))"},
    {"bmsk", "b32", "clamp wrap", "T=uu", "~(~0u << count<M>(b)) << count<M>(a)"},
    {"prmt", "b32", "f4e b4e rc8 ecl ecr rc16", "T=TTT", "permute<M>(a, b, c)"},

    ALL_VIDEO("vadd", "x + y"),
    ALL_VIDEO("vsub", "x - y"),
    ALL_VIDEO("vabsdiff", "abs(x - y)"),
    ALL_VIDEO("vmin", "min(x, y)"),
    ALL_VIDEO("vmax", "max(x, y)"),
    PACKED_VIDEO("vavrg", "(x + y + (x + y >= 0)) >> 1"),
    SCALAR_VIDEO("vshl", "s64(u64(x) << count<M>(y) << 30) >> 30"),
    SCALAR_VIDEO("vshr", "x >> count<M>(y)"),

    {"add", REALS, ROUNDING, "T=TT", "add<real<T>, M::mode>(a, b)"},
    {"sub", REALS, ROUNDING, "T=TT", "subtract<real<T>, M::mode>(a, b)"},
    {"mul", REALS, ROUNDING, "T=TT", "multiply<real<T>, M::mode>(a, b)"},
    {"fma", FLOATS, ROUNDING, "T=TTT", "fused<T, M::mode>(a, b, c)"},
    {"mad", FLOATS, ROUNDING, "T=TTT", "fused<T, M::mode>(a, b, c)"},
    {"fma", SHORTS PAIRS, "rn ftz sat relu", "T=TTT", "T::fused(a, b, c)"},
    {"div", FLOATS, ROUNDING "approx full", "T=TT", "divide<T, M::mode>(a, b)"},
    {"rcp", FLOATS, ROUNDING "approx", "T=T", "reciprocal<T, M::mode>(a)"},
    {"sqrt", FLOATS, ROUNDING "approx", "T=T", "root<T, M::mode>(a)"},
    {"rsqrt", FLOATS, APPROXIMATE, "T=T", "rsqrt(a)"},
    {"sin", "f32", APPROXIMATE, "T=T", "__sinf(a)"},
    {"cos", "f32", APPROXIMATE, "T=T", "__cosf(a)"},
    {"lg2", "f32", APPROXIMATE, "T=T", "log2f(a)"},
    {"ex2", "f32 " SHORTS PAIRS, APPROXIMATE, "T=T", "exp2f(a)"},
    {"tanh", "f32 " SHORTS PAIRS, APPROXIMATE, "T=T", "tanhf(a)"},
    {"abs", REALS, "ftz", "T=T", "fabs(a)"},
    {"neg", REALS, "ftz", "T=T", "-a"},
    {"min", REALS, "ftz NaN", "T=TT", "least<M>(a, b)"},
    {"max", REALS, "ftz NaN", "T=TT", "-least<M>(-a, -b)"},
    {"copysign", FLOATS, "", "T=TT", "copysign(b, a)"},
    {"testp", FLOATS, "finite infinite number notanumber normal subnormal", "p=T", "classify<M>(a)"},

    {"setp", SCALARS SHORTS, TESTS, "p|=TT", "q = !compare<M>(a, b), !q"},
    {"setp", SCALARS SHORTS, TESTS LOGIC, "p|=TTp",
     "q = combine<M>(!compare<M>(a, b), c), combine<M>(compare<M>(a, b), c)"},
    {"set", WORDS "f32 " SHORTS "," SCALARS SHORTS, TESTS, "T=SS", "truth<T>(compare<M>(a, b))"},
    {"set", WORDS "f32 " SHORTS "," SCALARS SHORTS, TESTS LOGIC, "T=SSp",
     "truth<T>(combine<M>(compare<M>(a, b), c))"},
    {"set", PAIRS "," PAIRS, TESTS, "T=SS", "truth<T>(compare<M>(a, b))"},
    {"selp", SCALARS, "", "T=TTp", "c ? a : b"},
    {"slct", SCALARS ", s32 f32", "", "T=TTS", "c >= 0 ? a : b"},

    {"mov", SCALARS "pred", "v2 v4", "T=T", "a"},
    {"cvt", ALL_INTEGERS FLOATS SHORTS "," ALL_INTEGERS FLOATS SHORTS,
     ROUNDING "rni rzi rmi rpi relu satfinite", "T=S", "convert<T, M>(a)"},
    {"cvt", PAIRS ", f32", "rn rz relu satfinite", "T=SS", "k ? a : b"},
    {"cvt", "tf32, f32", "rna rn rz", "T=S", "to_tf32<M>(a)"},
    {"cvt.pack.sat", "u16 s16, s32", "", "u=SS", "u32(clamp<T>(a)) << 16 | u16(clamp<T>(b))"},
    {"cvt.pack.sat", "u8 s8, s32, b32", "", "u=SSR",
     "c << 16 | u8(clamp<T>(a)) << 8 | u8(clamp<T>(b))"},
    {"cvta", "u64", SPACES "to", "T=T", "HAS(to) ? a : u64(address<M>(a, 0))"},
    {"isspacep.global", "", "", "p=l", "__isGlobal((void *)a)"},
    {"isspacep.shared", "", "", "p=l", "__isShared((void *)a)"},
    {"isspacep.local", "", "", "p=l", "__isLocal((void *)a)"},

    {"ld", STORED, ACCESS "nc ca cg cs lu cv", "T=a", "load<T, M>(a)"},
    {"ldu", STORED, "global v2 v4", "T=a", "load<T, M>(a)"},
    {"st", STORED, ACCESS "wb cg cs wt", "=aT", "store<M>(a, b)"},
    ATOMIC("add", WORDS "u64 " FLOATS, "Add"),
    ATOMIC("min", LARGE, "Min"),
    ATOMIC("max", LARGE, "Max"),
    ATOMIC("inc", "u32", "Inc"),
    ATOMIC("dec", "u32", "Dec"),
    ATOMIC("and", "b32 b64", "And"),
    ATOMIC("or", "b32 b64", "Or"),
    ATOMIC("xor", "b32 b64", "Xor"),
    ATOMIC("exch", "b32 b64", "Exch"),
    {"atom.cas", BITS, SPACES ORDER, "T=aTT", "ATOMIC(CAS, b, c)"},
    {"atom.add.noftz", SHORTS PAIRS, SPACES ORDER HINTS, "T=aT",
     "release<M>(), acquired<M>(T::add_atomically(a + 2 * k, b))"},
    {"membar", "", "cta gl sys", "=", "fence<M>()"},
    {"fence", "", ORDER "sc", "=", "fence<M>()"},

    /* An asynchronous copy is made at once, so there is nothing to wait for. */
    {"cp.async.shared.global", "", HINTS "ca cg", "=aau", "copy(a, b, c, c)"},
    {"cp.async.shared.global", "", HINTS "ca cg", "=aauP", "copy(a, b, c, d ? 0 : c)"},
    {"cp.async.shared.global", "", HINTS "ca cg", "=aauu", "copy(a, b, c, d)"},
    {"cp.async.commit_group", "", "", "=", ""},
    {"cp.async.wait_group", "", "", "=u", ""},
    {"cp.async.wait_all", "", "", "=", ""},
    {"cp.async.mbarrier.arrive", "b64", SHARED, "=a", ""},
    {"cp.async.mbarrier.arrive.noinc", "b64", SHARED, "=a", "arrive<M>(a, 1)"},
    {"mbarrier.init", "b64", SHARED, "=au", "start_barrier(a, b)"},
    {"mbarrier.inval", "b64", SHARED, "=a", ""},
    {"mbarrier.arrive", "b64", SHARED "release relaxed cta", "T=a", "arrive<M>(a, 1)"},
    {"mbarrier.arrive", "b64", SHARED "release relaxed cta noComplete", "T=au", "arrive<M>(a, b)"},
    {"mbarrier.arrive_drop", "b64", SHARED "release relaxed cta", "T=a", "arrive<M>(a, 1)"},
    {"mbarrier.arrive_drop", "b64", SHARED "release relaxed cta noComplete", "T=au", "arrive<M>(a, b)"},
    {"mbarrier.test_wait", "b64", SHARED "acquire relaxed cta parity", "p=aT", "has_passed<M>(a, b)"},
    {"mbarrier.try_wait", "b64", SHARED "acquire relaxed cta parity", "p=aT", "has_passed<M>(a, b)"},
    {"mbarrier.try_wait", "b64", SHARED "acquire relaxed cta parity", "p=aTu", "has_passed<M>(a, b)"},
    {"mbarrier.pending_count", "b64", "", "u=T", "a"},

    BARRIERS("bar"),
    BARRIERS("barrier"),
    {"bar.warp.sync", "", "", "=u", "__syncwarp(a)"},
    {"activemask", "b32", "", "T=", "__activemask()"},
    {"shfl.sync", "b32", "up down bfly idx", "T|=Tuuu", "shuffle_lane<M>(a, b, c, d, q)"},
    {"vote.sync.all", "pred", "", "p=pu", "__all_sync(b, a)"},
    {"vote.sync.any", "pred", "", "p=pu", "__any_sync(b, a)"},
    {"vote.sync.uni", "pred", "", "p=pu", "__uni_sync(b, a)"},
    {"vote.sync.ballot", "b32", "", "u=pu", "__ballot_sync(b, a)"},
    {"match.sync.any", "b32 b64", "", "u=Tu", "__match_any_sync(b, a)"},
    {"match.sync.all", "b32 b64", "", "u|=Tu", "match_all(a, b, q)"},
    {"redux.sync.add", WORDS, "", "T=Tu", "__reduce_add_sync(b, a)"},
    {"redux.sync.min", WORDS, "", "T=Tu", "__reduce_min_sync(b, a)"},
    {"redux.sync.max", WORDS, "", "T=Tu", "__reduce_max_sync(b, a)"},
    {"redux.sync.and", "b32", "", "T=Tu", "__reduce_and_sync(b, a)"},
    {"redux.sync.or", "b32", "", "T=Tu", "__reduce_or_sync(b, a)"},
    {"redux.sync.xor", "b32", "", "T=Tu", "__reduce_xor_sync(b, a)"},
    {"elect.sync", "", "", "u|=u", "elect(a, q)"},

    MATRICES("1"),
    MATRICES("2"),
    MATRICES("4"),
    MMA("m16n8k8", "f16, f16, f16, f16", "2=212"),
    MMA("m16n8k16", "f16, f16, f16, f16", "2=422"),
    MMA("m16n8k8", "f32," SHORTS "," SHORTS ", f32", "4=214"),
    MMA("m16n8k16", "f32," SHORTS "," SHORTS ", f32", "4=424"),
    MMA("m16n8k4", "f32, tf32, tf32, f32", "4=214"),
    MMA("m16n8k8", "f32, tf32, tf32, f32", "4=424"),
    MMA("m8n8k4", "f64, f64, f64, f64", "2=112"),
    MMA("m8n8k16", "s32, s8 u8, s8 u8, s32", "2=112"),
    MMA("m16n8k16", "s32, s8 u8, s8 u8, s32", "4=214"),
    MMA("m16n8k32", "s32, s8 u8, s8 u8, s32", "4=424"),

    {"trap", "", "", "=", "__trap()"},
    {"brkpt", "", "", "=", "__brkpt()"},
    {"nanosleep", "u32", "", "=T", "__nanosleep(a)"},

    /* These only tune a GPU's caches and registers, or its overlap of kernels. */
    {"prefetch", "", SPACES HINTS "L1 L2", "=a", ""},
    {"prefetchu", "", "L1", "=a", ""},
    {"applypriority", "", "global " HINTS, "=au", ""},
    {"discard", "", "global L2", "=au", ""},
    {"createpolicy.fractional", "b64", HINTS "L2::evict_unchanged", "T=", "0"},
    {"createpolicy.fractional", "b64", HINTS "L2::evict_unchanged", "T=u", "0"},
    {"setmaxnreg.sync.aligned", "u32", "inc dec", "=T", ""},
    {"griddepcontrol", "", "wait launch_dependents", "=", ""},
};
// clang-format on

const type *ptx_type_named(const char *name) {
    for (size_t k = 0; k < COUNT(types); k++)
        if (!strcmp(name, types[k].name)) return &types[k];
    return NULL;
}

const char *ptx_special_register(const char *name) {
    for (size_t k = 0; k < COUNT(special_registers); k++)
        if (!strcmp(name, special_registers[k].name)) return special_registers[k].code;
    return NULL;
}

bool ptx_has_word(const instruction *i, const char *word) {
    for (unsigned k = 0; k < i->word_count; k++)
        if (!strcmp(i->words[k], word)) return true;
    return false;
}

/* A list has spaces or dots between its words, and may end at a comma. */
static bool is_listed(const char *list, const char *word) {
    for (size_t length; *list && *list != ','; list += length + strspn(list + length, " .")) {
        length = strcspn(list, " .,");
        if (length && length == strlen(word) && !strncmp(list, word, length)) return true;
    }
    return false;
}

static size_t count_of(char character, const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text == character;
    return count;
}

static bool has_words_of(const instruction *i, const rule *how) {
    size_t length = strlen(i->words[0]), named = 0;
    if (strncmp(how->name, i->words[0], length) != 0 || !strchr(".", how->name[length]))
        return false;
    for (unsigned k = 1; k < i->word_count; k++) {
        bool is_named = is_listed(how->name + length, i->words[k]);
        if (!is_named && !is_listed(how->modifiers, i->words[k])) return false;
        named += is_named;
    }
    return named == count_of('.', how->name);
}

static bool has_types_of(const instruction *i, const rule *how) {
    const char *list = how->types;
    if (i->type_count != (*list ? count_of(',', list) + 1 : 0)) return false;
    for (unsigned k = 0; k < i->type_count; k++, list += strcspn(list, ",") + 1)
        if (!is_listed(list, i->types[k]->name)) return false;
    return true;
}

/* A "P" takes only a register that was declared as a predicate. */
static bool has_arguments_of(const instruction *i, const rule *how) {
    size_t length = strlen(how->arguments);
    if (i->argument_count != length - 1 - count_of('|', how->arguments)) return false;
    return how->arguments[length - 1] != 'P' ||
           i->arguments[i->argument_count - 1].values[0].is_predicate;
}

const rule *ptx_rule_for(const instruction *i) {
    for (const rule *how = rules; how < rules + COUNT(rules); how++)
        if (has_words_of(i, how) && has_types_of(i, how) && has_arguments_of(i, how)) return how;
    return NULL;
}

bool ptx_knows(const instruction *i) {
    for (const rule *how = rules; how < rules + COUNT(rules); how++)
        if (has_words_of(i, how) && has_types_of(i, how)) return true;
    return false;
}
