/* What a kernel in a template finds, and when. Each is compared with the host's own answer. */
#include <algorithm>
#include <cstdint>

/* clang-format off */
KILN_COMMON(
    template <class T> constexpr int width = 1;
    template <class T> int weight(T) { return 1; }
    inline int rank(int) { return 1; }
    inline int uncalled(double) { return 1; }
    struct early { template <int K> int get() const { return K; } };)
/* clang-format on */

inline int uncalled(int) {
    return 2;
}

/* Of the later functions, the host finds only those for arguments that depend on the template. */
#define LOOK_UP                                                                                    \
    {f(3), width<F>, weight(f), weight(e), rank(T(1)), e.get<5>(), std::minmax({2, 7, 1}).second}

template <class T, class F> static void later_code(const kiln::queue &queue, F f) {
    using answers = std::array<int, 7>;
    const early e;
    kiln::buffer<answers> y(queue, 1);
    KILN_FOR(look_up, (i), (answers * y, F f, early e), {
        if constexpr (std::is_class_v<T>) T::absent();
        *y = answers LOOK_UP;
    })
    KILN_LAUNCH(queue, look_up, kiln_over(1), y, f, e);
    CHECK(y.to_vector()[0] == answers LOOK_UP);
    CHECK(y.to_vector()[0] == answers{6, 2, 3, 1, 1, 5, 7});
}

/* clang-format off */
KILN_COMMON(
    struct twice { int operator()(int x) const { return 2 * x; } };
    template <> constexpr int width<twice> = 2;
    inline int weight(twice) { return 3; }
    inline int weight(early) { return 4; }
    inline int rank(double) { return 5; })
/* clang-format on */

/* Clang lists the arguments under the names of the first declaration, and with no types. */
template <class T, unsigned A, int64_t B, char C> struct shape;
template <class T, unsigned A, int64_t B, char C> struct shape<std::complex<T>, A, B, C> {
    using real = T;
    static constexpr int dim = 2;
    template <int Rows, int Columns> static void check(const kiln::queue &queue);
};

#define MEASURE {sizeof(U), B - 5, A < 1, C, Rows, Columns, int64_t(z[1].real() + v.at[1])}

template <class U, unsigned B, int64_t A, char C>
template <int Columns, int Rows>
void shape<std::complex<U>, B, A, C>::check(const kiln::queue &queue) {
    using answers = std::array<int64_t, 7>;
    const std::vector<std::complex<real>> z = {1, 2};
    const vec<real, dim> v = {{10, 20}};
    kiln::buffer<answers> y(queue, 1);
    KILN_FOR(measure, (i), (answers * y, const std::complex<real> *z, vec<U, dim> v),
             { *y = answers MEASURE; })
    KILN_LAUNCH(queue, measure, kiln_over(1), y, kiln::buffer<std::complex<real>>(queue, z), v);
    CHECK(y.to_vector()[0] == answers MEASURE);
}

/* A base that depends on the template hides nothing. */
template <class Base> struct mixin : Base {
    template <char C, int64_t L> static void check(const kiln::queue &queue) {
        using row = Base;
        const kiln::buffer<row> rows(queue, 2);
        KILN_REDUCE(plain, (i), int, KILN_SUM, (const row(*rows)[2]),
                    { return limit + C + (L < 1) + sizeof *rows; })
        int sum = 0;
        KILN_LAUNCH(queue, plain, kiln_over(1), &sum, (const row(*)[2])rows.data());
        CHECK(sum == 100 + C + 1 + 2 * sizeof(cell));
    }
};

static void templates(const kiln::queue &queue) {
    later_code<double>(queue, twice());
    shape<std::complex<float>, 2, INT64_MIN, '\xfd'>::check<3, 4>(queue);
    mixin<cell>::check<']', INT64_MIN>(queue);
}
