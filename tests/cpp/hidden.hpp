/* Kernels whose function or class hides a global name. A device would take the global one, so each
 * must be refused. */
#include "solver.hpp"

#define REFUSED(name, ...) CHECK(throws<kiln::compile_error>(name, [&] { __VA_ARGS__; }))
#define RUN(kernel) KILN_LAUNCH(queue, kernel, kiln_over(1), kiln::buffer<int>(queue, 1))
#define DECLARE_LIMIT constexpr int limit = 3

void solver::inherits() {
    KILN_FOR(inherited, (i), (int *y), { *y = limit; })
    REFUSED("uses \"limit\"", RUN(inherited));
}

struct later {
    static void member(const kiln::queue &queue) {
        KILN_FOR(calls, (i), (int *y), { *y = square(2); })
        REFUSED("uses \"square\"", RUN(calls));
        REFUSED("uses \"square\"", RUN(in_class));
    }
    KILN_FOR(in_class, (i), (int *y), { *y = square(2); })
    static float square(float x) { return x; }
};

struct chosen : std::conditional_t<true, tuned, cell> {
    static void member(const kiln::queue &queue) {
        KILN_FOR(unread, (i), (int *y), { *y = limit; })
        REFUSED("base class", RUN(unread));
    }
};

template <auto... N> static void pack(const kiln::queue &queue) {
    KILN_FOR(folds, (i), (int *y), { *y = (N + ...); })
    REFUSED("uses \"N\"", RUN(folds));
}

template <class T> static void local_class(const kiln::queue &queue) {
    KILN_FOR(measures, (i), (int *y), { *y = sizeof(T); })
    REFUSED("uses \"T\", a template's argument", RUN(measures));
}

static void hidden(const kiln::queue &queue) {
    {
        const int other = 1, limit = other + 2;
        KILN_FOR(constant, (i), (int *y), {
            for (int limit = 0; limit < 1; limit++) *y = limit;
            *y *= limit;
        })
        REFUSED("uses \"limit\"", RUN(constant));
    }
    {
        typedef float real;
        KILN_FOR(type, (i), (int *y), { *y = sizeof(real); })
        REFUSED("uses \"real\"", RUN(type));
    }
    {
        using physics::limit;
        KILN_FOR(used, (i), (int *y), { *y = limit; })
        REFUSED("uses \"limit\"", RUN(used));
    }
    if (enum {first, N}; true) {
        KILN_FOR(enumerator, (i), (int *y), { *y = N; })
        REFUSED("uses \"N\"", RUN(enumerator));
    }
    {
        DECLARE_LIMIT;
        KILN_FOR(from_macro, (i), (int *y), { *y = limit; })
        REFUSED("uses \"limit\"", RUN(from_macro));
    }
    struct cell {
        char text[9];
    };
    local_class<cell>(queue);
    solver{{}, queue}.inherits();
    later::member(queue);
    chosen::member(queue);
    pack<1, 2>(queue);
}

namespace host_only {
constexpr int limit = 1;
KILN_FOR(in_namespace, (i), (int *y), { *y = limit; })
void defined_outside(const kiln::queue &queue);
} // namespace host_only

void host_only::defined_outside(const kiln::queue &queue) {
    KILN_FOR(qualified, (i), (int *y), { *y = limit; })
    REFUSED("do not see this \"limit\"", RUN(qualified));
}
