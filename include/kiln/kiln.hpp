/* Kiln for C++17: owners for its objects, and exceptions in place of statuses. docs/cpp.md,
 * installed under share/doc/kiln, shows their use.
 *
 * Each owner converts to its C pointer, so all of <kiln/kiln.h> takes it. Pass the status of such a
 * call to kiln::check. Owners may be destroyed in any order. */
#ifndef KILN_KILN_HPP
#define KILN_KILN_HPP

#include <kiln/kiln.h>

#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace kiln {

/* what() is the whole of kiln_last_error(), with any compiler log. */
class error : public std::runtime_error {
  public:
    error(kiln_status status, const std::string &message)
        : runtime_error(message), status_(status) {}
    kiln_status status() const noexcept { return status_; }

  private:
    kiln_status status_;
};

/* For KILN_ERROR_ARGUMENT, KILN_ERROR_COMPILE and KILN_ERROR_KERNEL. */
struct argument_error : error {
    using error::error;
};
struct compile_error : error {
    using error::error;
};
struct kernel_error : error {
    using error::error;
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(kiln_status status) {
    if (status == KILN_ERROR_ARGUMENT) throw argument_error(status, kiln_last_error());
    if (status == KILN_ERROR_COMPILE) throw compile_error(status, kiln_last_error());
    if (status == KILN_ERROR_KERNEL) throw kernel_error(status, kiln_last_error());
    throw error(status, kiln_last_error());
}

} // namespace detail

inline void check(kiln_status status) {
    if (status != KILN_OK) detail::fail(status);
}

namespace detail {

/* Copies share the object, and the last one releases it. */
template <class Object, void (*release)(Object *)> class owner {
  public:
    Object *get() const noexcept { return object_.get(); }
    operator Object *() const noexcept { return get(); }

  protected:
    owner() = default;
    explicit owner(Object *object) : object_(object, release) {}

  private:
    std::shared_ptr<Object> object_;
};

/* Calls a function whose last parameter is `T *out`. */
template <class T, class Function, class... Arguments>
T result(Function function, Arguments... arguments) {
    T out{};
    kiln::check(function(arguments..., &out));
    return out;
}

} // namespace detail

class context : public detail::owner<kiln_context, kiln_context_release> {
  public:
    /* The default device: KILN_DEVICE, or a GPU, or the CPU. */
    context() : context(kiln_context_options{}) {}
    /* "cpu", "gpu", "cuda:1" */
    explicit context(const std::string &device) : context(on(device.c_str())) {}
    explicit context(const kiln_context_options &options)
        : owner(detail::result<kiln_context *>(kiln_context_create, &options)) {}
    /* Shares a context from C. */
    explicit context(kiln_context *other) : owner((kiln_context_retain(other), other)) {}

    const kiln_device_info &device() const {
        return *kiln_device_describe(kiln_context_device(get()));
    }
    kiln_stats stats() const { return kiln_context_stats(get()); }
    void wait() const { kiln::check(kiln_context_wait(get())); }

  private:
    static kiln_context_options on(const char *device) {
        kiln_context_options options{};
        options.device = device;
        return options;
    }
};

class event : public detail::owner<kiln_event, kiln_event_release> {
  public:
    /* Completes when the work queued so far is done. */
    explicit event(kiln_queue *queue)
        : owner(detail::result<kiln_event *>(kiln_event_record, queue)) {}

    void wait() const { kiln::check(kiln_event_wait(get())); }
    bool is_done() const { return detail::result<bool>(kiln_event_poll, get()); }
    /* Waits for both events. */
    double seconds_since(const event &start) const {
        return detail::result<double>(kiln_event_elapsed, start.get(), get());
    }
};

class queue : public detail::owner<kiln_queue, kiln_queue_release> {
  public:
    /* With a context of its own, on the default device or on this one. */
    queue() : queue(kiln::context()) {}
    explicit queue(const std::string &device) : queue(kiln::context(device)) {}
    explicit queue(kiln_context *context, const kiln_queue_options &options = {})
        : owner(detail::result<kiln_queue *>(kiln_queue_create, context, &options)) {}
    /* Shares a queue from C. */
    explicit queue(kiln_queue *other) : owner((kiln_queue_retain(other), other)) {}

    kiln::context context() const { return kiln::context(kiln_queue_context(get())); }
    void wait() const { kiln::check(kiln_queue_wait(get())); }
    bool is_done() const { return detail::result<bool>(kiln_queue_poll, get()); }
    event record() const { return event(get()); }
    /* Later work starts after the event. */
    void wait_for(const event &earlier) const {
        kiln::check(kiln_queue_wait_event(get(), earlier));
    }
};

/* An array in a device's memory. It converts to `T *`, so it is an argument for a pointer
 * parameter. Its copies and fills are ordered with the other work of the queue that made it.
 * Destroying it does not wait for the work that uses it. */
template <class T> class buffer {
    static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                  "a kiln::buffer's items are copied as bytes; use a number or a plain struct");

    /* The types that a `T *` converts to, and that are no pointer to these items. */
    template <class U, class Item = std::remove_cv_t<std::remove_pointer_t<U>>>
    using if_misread = std::enable_if_t<std::is_scalar_v<U> && std::is_convertible_v<T *, U> &&
                                        (!std::is_pointer_v<U> || !std::is_same_v<Item, T>) &&
                                        !std::is_void_v<Item>>;

  public:
    using value_type = T;

    buffer() = default;
    /* The items are not initialised. */
    buffer(kiln_queue *queue, size_t count, kiln_memory_kind kind = KILN_MEMORY_DEVICE)
        : queue_(queue), size_(count) {
        kiln::check(KILN_ALLOC(queue, kind, count, &items_));
        kiln_queue_retain(queue);
    }
    template <class Allocator>
    buffer(kiln_queue *queue, const std::vector<T, Allocator> &items,
           kiln_memory_kind kind = KILN_MEMORY_DEVICE)
        : buffer(queue, items.size(), kind) {
        copy_from(items);
    }
    buffer(kiln_queue *queue, std::initializer_list<T> items) : buffer(queue, items.size()) {
        write(items.begin());
    }
    buffer(buffer &&other) noexcept { swap(other); }
    buffer &operator=(buffer &&other) noexcept {
        buffer(std::move(other)).swap(*this);
        return *this;
    }
    ~buffer() {
        if (items_) kiln_free_or_warn_(queue_, items_);
        kiln_queue_release(queue_);
    }

    void swap(buffer &other) noexcept {
        std::swap(queue_, other.queue_);
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
    }
    size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return !size_; }
    T *data() noexcept { return items_; }
    const T *data() const noexcept { return items_; }
    operator T *() noexcept { return items_; }
    operator const T *() const noexcept { return items_; }
    /* A pointer to a base class would step through the items by the wrong size. */
    template <class U, class = if_misread<U>> operator U() = delete;
    template <class U, class = if_misread<U>> operator U() const = delete;

    /* The host cannot read a GPU's memory, so indexing would work only on the CPU device. */
    template <class Index> T &operator[](Index) const {
        static_assert(!sizeof(Index), "the host cannot index a kiln::buffer; use to_vector(), or "
                                      "data() for host or shared memory");
    }

    void fill(const T &value) {
        if (size_) kiln::check(kiln_fill(queue_, items_, &value, sizeof(T), size_ * sizeof(T)));
    }

    /* The source must have size() items. */
    template <class Allocator> void copy_from(const std::vector<T, Allocator> &items) {
        expect_size(items.size());
        if constexpr (std::is_same_v<T, bool>) /* its vector packs the bits */
            write(std::vector<unsigned char>(items.begin(), items.end()).data());
        else
            write(items.data());
    }
    /* The copy takes its place in the order of both buffers' queues. */
    void copy_from(const buffer &other) {
        expect_size(other.size());
        if (&other == this || !size_) return;
        follow(queue_, other.queue_);
        write(other.data());
        follow(other.queue_, queue_);
    }

    /* These wait for the queue, and so throw the errors of its kernels. The vector is resized. */
    template <class Allocator> void copy_to(std::vector<T, Allocator> &items) const {
        if constexpr (std::is_same_v<T, bool>) {
            std::vector<unsigned char> bytes(size_);
            read(bytes.data());
            items.assign(bytes.begin(), bytes.end());
        } else {
            items.resize(size_);
            read(items.data());
        }
    }
    std::vector<T> to_vector() const {
        std::vector<T> items;
        copy_to(items);
        return items;
    }

  private:
    void write(const void *items) {
        if (size_) kiln::check(kiln_copy(queue_, items_, items, size_ * sizeof(T)));
    }
    void read(void *items) const {
        if (size_) kiln::check(kiln_copy(queue_, items, items_, size_ * sizeof(T)));
        if (queue_) kiln::check(kiln_queue_wait(queue_));
    }
    static void follow(kiln_queue *later, kiln_queue *earlier) {
        if (later != earlier) kiln::check(kiln_queue_wait_event(later, event(earlier)));
    }
    void expect_size(size_t count) const {
        if (count != size_)
            throw argument_error(KILN_ERROR_ARGUMENT,
                                 "kiln::buffer: cannot copy " + std::to_string(count) +
                                     " items into a buffer of " + std::to_string(size_));
    }

    kiln_queue *queue_ = nullptr;
    T *items_ = nullptr;
    size_t size_ = 0;
};

namespace detail {

template <class T> kiln_arg argument(const T &value) { return KILN_ARG(value); }
template <class T> kiln_arg argument(const buffer<T> &items) { return KILN_ARG(items.data()); }

} // namespace detail

/* A kernel of a program, which it keeps alive. */
class kernel {
  public:
    kiln_kernel *get() const noexcept { return kernel_; }
    operator kiln_kernel *() const noexcept { return kernel_; }

    /* The arguments are checked against the kernel's parameters, as by kiln_launch. */
    template <class... Arguments>
    void launch(kiln_queue *queue, const kiln_range &range, const Arguments &...arguments) const {
        const std::initializer_list<kiln_arg> list = {detail::argument(arguments)...};
        kiln::check(kiln_launch(queue, kernel_, range, list.begin(), list.size()));
    }

  private:
    friend class program;
    using program_owner = detail::owner<kiln_program, kiln_program_release>;
    kernel(program_owner program, kiln_kernel *found)
        : program_(std::move(program)), kernel_(found) {}

    program_owner program_;
    kiln_kernel *kernel_;
};

class program : public detail::owner<kiln_program, kiln_program_release> {
  public:
    program(kiln_context *context, const kiln_source &source)
        : owner(detail::result<kiln_program *>(kiln_program_create, context, &source)) {}
    static program from_text(kiln_context *context, const std::string &text) {
        kiln_source source{};
        source.text = text.c_str();
        return {context, source};
    }
    static program from_file(kiln_context *context, const std::string &path) {
        kiln_source source{};
        source.path = path.c_str();
        return {context, source};
    }

    /* "blur", "image::blur", "sum<float>" */
    kernel operator[](const char *name) const {
        return {*this, detail::result<kiln_kernel *>(kiln_program_kernel, get(), name)};
    }
    kernel operator[](const std::string &name) const { return (*this)[name.c_str()]; }
    /* The compiler's warnings. */
    std::string log() const { return kiln_program_log(get()); }
};

class graph : public detail::owner<kiln_graph, kiln_graph_release> {
  public:
    /* Records the work that the function puts on the queue, and runs none of it. */
    template <class Function>
    graph(kiln_queue *queue, Function &&function) : owner(record(queue, function)) {}

    void replay(kiln_queue *queue) const { kiln::check(kiln_graph_replay(queue, get())); }

  private:
    template <class Function> static kiln_graph *record(kiln_queue *queue, Function &function) {
        kiln::check(kiln_graph_begin(queue));
        try {
            function();
        } catch (...) {
            kiln_graph *part = nullptr;
            kiln_graph_end(queue, &part);
            kiln_graph_release(part);
            throw;
        }
        return detail::result<kiln_graph *>(kiln_graph_end, queue);
    }
};

} // namespace kiln

/* KILN_LAUNCH on a kiln::queue throws. */
template <> struct kiln_way_<kiln::queue> {
    static kiln_status kiln_launch_(kiln_queue *queue, kiln_definition_ *definition,
                                    const kiln_range *range, const void *arguments) {
        kiln::check(kiln_call_over_(queue, definition, range, arguments));
        if (definition->fold.type) kiln::check(kiln_check_result_(queue, definition, arguments));
        return KILN_OK;
    }
};

#endif
