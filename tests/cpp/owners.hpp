/* The classes of <kiln/kiln.hpp>. */
using floats = std::vector<float>;

KILN_FOR(add, (i), (float *y, float x), {
    if (x < 0) kiln_raise("%g is negative", x);
    y[i] += x;
})

struct base {
    int a;
};
struct derived : base {
    int b;
};
static_assert(!std::is_convertible_v<kiln::buffer<derived> &, const base *> &&
              !std::is_convertible_v<const kiln::buffer<derived> &, const base *> &&
              !std::is_convertible_v<kiln::buffer<int> &, bool> &&
              std::is_convertible_v<kiln::buffer<derived> &, const derived *> &&
              std::is_convertible_v<kiln::buffer<derived> &, void *> &&
              std::is_convertible_v<kiln::buffer<int *> &, int *const *>);

static void buffers_copy_and_move(const kiln::queue &queue) {
    const uint64_t before = queue.context().stats().live_blocks;
    {
        kiln::buffer<float> a(queue, floats{1, 2}), b(queue, 2), none(queue, 0);
        b.copy_from(a);
        a.fill(7);
        CHECK(a.to_vector() == floats{7, 7} && b.to_vector() == floats{1, 2});
        a = std::move(b);
        CHECK(a.to_vector() == floats{1, 2} && b.to_vector().empty() && none.to_vector().empty());
        CHECK(queue.context().stats().live_blocks == before + 1);
        CHECK(throws<kiln::argument_error>("3 items into a buffer of 2",
                                           [&] { a.copy_from(floats(3)); }));
        const std::vector<bool> bits = {true, false, true};
        CHECK(kiln::buffer<bool>(queue, bits).to_vector() == bits);
        CHECK(throws<kiln::error>("bytes", [&] { kiln::buffer<float>(queue, SIZE_MAX / 2); }));
    }
    CHECK(queue.context().stats().live_blocks == before);
}

static void owners_outlive_what_made_them() {
    const auto both = [] {
        kiln::context context;
        const char *text = "__global__ void set(float *y, float x) { y[threadIdx.x] = x; }";
        return std::pair(kiln::program::from_text(context, text)["set"], kiln::queue(context));
    }();
    const kiln::kernel &kernel = both.first;
    const kiln::queue &queue = both.second;
    kiln::buffer<float> y(queue, {0, 0});
    kernel.launch(queue, kiln_blocks(1, 2), y, 3);
    CHECK(y.to_vector() == floats{3, 3});
    CHECK(throws<kiln::argument_error>("argument 1",
                                       [&] { kernel.launch(queue, kiln_over(1), 1, 2); }));
}

static void errors_are_exceptions(const kiln::queue &queue) {
    kiln::buffer<float> y(queue, floats{1});
    KILN_LAUNCH(queue, add, kiln_over(1), y, -2);
    CHECK(throws<kiln::kernel_error>("-2 is negative", [&] { y.to_vector(); }));
    KILN_REDUCE(raises, (i), int, KILN_SUM, (), { return std::array<int, 1>{{1}}.at(i); })
    int sum = 0;
    CHECK(throws<kiln::kernel_error>("index 1",
                                     [&] { KILN_LAUNCH(queue, raises, kiln_over(2), &sum); }));
    CHECK(throws<kiln::compile_error>("tpyo", [&] {
        kiln::program::from_text(queue.context(), "__global__ void f() { tpyo; }");
    }));
    CHECK(throws<kiln::error>("missing.cu",
                              [&] { kiln::program::from_file(queue.context(), "missing.cu"); }));
}

static void graphs_and_events_order_work(const kiln::queue &queue) {
    kiln::buffer<float> y(queue, floats{1});
    CHECK(throws<kiln::error>("record", [&] { kiln::graph(queue, [&] { queue.wait(); }); }));
    const kiln::graph step(queue, [&] { KILN_LAUNCH(queue, add, kiln_over(1), y, 2); });
    const kiln::queue other(queue.context());
    const kiln::event start = queue.record();
    other.wait_for(start);
    step.replay(other);
    step.replay(other);
    const kiln::event end = other.record();
    CHECK(end.seconds_since(start) >= 0 && end.is_done());
    CHECK(y.to_vector() == floats{5});
}

static void a_copy_follows_both_queues(const kiln::queue &queue) {
    const kiln::queue other(queue.context());
    const size_t count = 1 << 20;
    kiln::buffer<float> from(other, floats(count)), to(queue, count);
    for (int step = 1; step <= 40; step++) {
        KILN_LAUNCH(other, add, kiln_over(count), from, 1);
        if (step == 20) to.copy_from(from);
    }
    CHECK(to.to_vector() == floats(count, 20));
}

static void owners(const kiln::queue &queue) {
    buffers_copy_and_move(queue);
    owners_outlive_what_made_them();
    errors_are_exceptions(queue);
    graphs_and_events_order_work(queue);
    a_copy_follows_both_queues(queue);
}
