/* Private to <kiln/single_source.h>: how C++ defines a kernel, finds it and packs its arguments.
 *
 * A macro cannot tell whether it stands in a function. So a definition uses only what is allowed
 * both inside and outside one: static variables, and a class with static functions. */
#ifndef KILN_SINGLE_SOURCE_CPP_H
#define KILN_SINGLE_SOURCE_CPP_H
#pragma GCC system_header

#include <kiln/definition.h>
#include <kiln/each.h>

#if defined __clang__ && defined __GXX_RTTI
extern "C++" {
#include <typeinfo>
}
#endif

/* clang-format off */
#define KILN_EXTERN_ extern "C"
#define KILN_ASSERT_ static_assert
#define KILN_FUNCTION_ __PRETTY_FUNCTION__

#define KILN_SCOPE_TRAITS_ ((sizeof kiln_sees_std_(0) > 1) * KILN_USES_STD_)

/* Which overloads an unqualified call finds depends on the headers and on `using`. The gap before
 * the arguments keeps a macro of the function's name from being expanded. */
#define KILN_GAP_
#define KILN_GIVES_(type, function)                                                                \
    kiln_gives_<type>(                                                                             \
        [](auto... kiln_x_) -> decltype(function KILN_GAP_(kiln_x_...)) { __builtin_trap(); }, 0)
#define KILN_WIDENS_(unused, n, function) | KILN_GIVES_(double, function) * KILN_WIDENS_NAMED_ << n
#define KILN_LANGUAGE_TRAITS_                                                                      \
    (KILN_GIVES_(double, nearbyint) * KILN_WIDENS_MATH_ |                                          \
     KILN_GIVES_(int, abs) * KILN_WIDENS_ABS_ KILN_EACH_(KILN_WIDENS_, , KILN_NAMED_MATH_))

#define KILN_IN_FUNCTION_ (*__builtin_FUNCTION() != 0)
#define KILN_OUTSIDE_FUNCTIONS_                                                                    \
    static_assert(!KILN_IN_FUNCTION_, "write this macro outside the function, before it");
#define KILN_CHECK_NAMES_(params)                                                                  \
    static_assert(kiln_has_names_(KILN_EXPANDED_ params), "each parameter needs a name");
#define KILN_UNCALLED_(tag, ...) struct tag { __VA_ARGS__ };

/* Puts a fold's type in parentheses. It may have up to three commas, and ends where the operator and the parameters, which are lists, fall into their places. */
#define KILN_WRAP_TYPE_(macro, ...) KILN_WRAPS_##macro(__VA_ARGS__, ~, ~, ~, ~, ~, ~, ~)(__VA_ARGS__)
#define KILN_WRAPS_SELECT_(a, b, c, d, e, ...) KILN_WRAPPER_(b, c, c, d, d, e, e)
#define KILN_WRAPS_REDUCE_(a, b, c, d, e, f, ...) KILN_WRAPPER_(b, c, d, d, e, e, f)
#define KILN_WRAPS_SCAN_(a, b, c, d, e, f, g, ...) KILN_WRAPPER_(b, c, e, d, f, e, g)
#define KILN_WRAPPER_(x1, x2, y2, x3, y3, x4, y4)                                                  \
    KILN_BY_LIST_(x1, KILN_WRAP_1_, KILN_BY_LISTS_(x2, y2, KILN_WRAP_2_,                           \
        KILN_BY_LISTS_(x3, y3, KILN_WRAP_3_, KILN_BY_LISTS_(x4, y4, KILN_WRAP_4_, KILN_WRAP_1_))))
#define KILN_BY_LISTS_(x, y, then, other) KILN_BY_LIST_(x, KILN_BY_LIST_(y, then, other), other)
#define KILN_WRAP_1_(a, ...) (a), __VA_ARGS__
#define KILN_WRAP_2_(a, b, ...) (a, b), __VA_ARGS__
#define KILN_WRAP_3_(a, b, c, ...) (a, b, c), __VA_ARGS__
#define KILN_WRAP_4_(a, b, c, d, ...) (a, b, c, d), __VA_ARGS__

/* gcc lists all the template arguments in the name of a local class's function, even in a lambda.
 * Clang lists most in the name of the function round it. */
#ifdef __clang__
#define KILN_ENCLOSING_(id) (kiln_in_function_##id ? kiln_function_##id : __PRETTY_FUNCTION__)
#define KILN_EXCUSE_PLACE_                                                                         \
    _Pragma("clang diagnostic ignored \"-Wpredefined-identifier-outside-function\"")               \
    _Pragma("clang diagnostic ignored \"-Wundefined-internal\"")
#define KILN_EXCUSE_PROBES_ _Pragma("clang diagnostic ignored \"-Wabsolute-value\"")
#else
#define KILN_ENCLOSING_(id) __PRETTY_FUNCTION__
#define KILN_EXCUSE_PLACE_
#define KILN_EXCUSE_PROBES_
#endif

/* A definition is the variable NAME_as_a_kiln_kernel, which hides a declaration's class of that name.
 * The body's function is never called. Its name shows in gcc's error for a use of an
 * outer variable. kiln_here_ is a member of the innermost namespace, so its full name gives that.
 * The two declarations of kiln_mark_ are different classes only directly inside a class. */
#define KILN_DEFINE_(name, id, index_text, index_params, own_params, params, result, fold, raw,    \
                     excuse, ...)                                                                  \
    _Pragma("GCC diagnostic push")                                                                 \
    KILN_EXCUSE_##excuse                                                                           \
    KILN_EXCUSE_PLACE_                                                                             \
    __attribute__((unused)) static constexpr const char *kiln_function_##id = __PRETTY_FUNCTION__; \
    typedef struct kiln_mark_##id *kiln_outer_mark_##id;                                           \
    struct kiln_mark_##id;                                                                         \
    static constexpr bool kiln_in_function_##id = KILN_IN_FUNCTION_,                               \
        kiln_is_local_##id = kiln_in_function_##id || !kiln_is_<kiln_outer_mark_##id, kiln_mark_##id *>; \
    typedef struct name##_as_a_kiln_kernel *kiln_declared_as_##id;                                      \
    static constexpr struct {                                                                      \
        typedef int kiln_prototype_(kiln_range KILN_EACH_(KILN_PARAM_, name, params));             \
        static_assert(kiln_agrees_<kiln_prototype_>((kiln_declared_as_##id)0),                     \
                      "the kernel's parameters differ from those in its KILN_DECLARE");            \
        enum { kiln_local_ = kiln_is_local_##id, kiln_length_ = sizeof KILN_EXPANDED_ params };    \
        __attribute__((KILN_HOST_ATTRIBUTES_)) static KILN_UNWRAP_ result                          \
        kiln_kernel_needs_variables_as_parameters(                                                 \
            __attribute__((unused)) int kiln_first_ KILN_UNWRAP_ index_params                      \
            KILN_EACH_(KILN_PARAM_, name, own_params))                                             \
            KILN_HOST_BODY_(__VA_ARGS__) /* pass the host's variables as parameters */             \
        static void kiln_describe_(kiln_cpp_kernel_ &kiln_whole_) {                                \
            KILN_EXCUSE_PROBES_                                                                    \
            extern char kiln_here_##id;                                                            \
            kiln_definition_ &kiln_this_ = kiln_whole_.definition;                                 \
            KILN_ANALYSE_(kiln_kernel_needs_variables_as_parameters, #__VA_ARGS__)                 \
            kiln_this_ = __extension__ kiln_definition_{                                           \
                KILN_DEFINITION_FORMAT_, #name, index_text, #__VA_ARGS__, __FILE__, __LINE__, id,  \
                nullptr, &kiln_fragments_, {KILN_UNWRAP_ fold}, KILN_LOST_SHARED_(raw), nullptr,   \
                kiln_this_.slot, {nullptr, 0, 0}};                                                 \
            KILN_NOTE_SETTING_(kiln_this_.setting)                                                 \
            kiln_this_.setting.traits |= KILN_LANGUAGE_TRAITS_ | kiln_option_traits_();            \
            kiln_whole_.text = KILN_EXPANDED_ params;                                              \
            if constexpr (kiln_local_ != 0) {                                                      \
                kiln_this_.setting.function = kiln_name_of_<&kiln_here_##id>();                    \
                kiln_whole_.function = KILN_ENCLOSING_(id);                                        \
            } else {                                                                               \
                kiln_publish_((kiln_declared_as_##id)0, &kiln_this_);                              \
            }                                                                                      \
        }                                                                                          \
        kiln_caller_<kiln_prototype_> operator()() const { return {kiln_definition_of_(this)}; }   \
    } name##_as_a_kiln_kernel __attribute__((unused)){};                                                \
    __attribute__((used)) static constexpr auto kiln_loads_##id =                                  \
        &kiln_at_first_<kiln_defined_<decltype(name##_as_a_kiln_kernel)>>::kiln_it_;                    \
    _Pragma("GCC diagnostic pop")

#define KILN_CONSTANTS_(name, names)                                                               \
    static constexpr struct {                                                                      \
        static const char *const *kiln_list_() {                                                   \
            static const char *const kiln_names_[] = {KILN_EACH_(KILN_NAME_, name, names) nullptr}; \
            return kiln_names_;                                                                    \
        }                                                                                          \
    } kiln_constants_##name __attribute__((unused)){};                                             \
    __attribute__((used)) static constexpr auto kiln_loads_constants_##name =                      \
        &kiln_then_<kiln_constants_<decltype(name##_as_a_kiln_kernel),                                  \
                                    decltype(kiln_constants_##name)>>::kiln_it_;

/* The two symbols that C has for a declared kernel. A file must define them only if it defines the
 * kernel, so that the linker looks for that file. Each compiler has its own way to emit a variable
 * with a given symbol only where it is used. */
#ifdef __clang__
#define KILN_SYMBOL_(symbol, ...)                                                                  \
    template <class> struct __VA_ARGS__ kiln_holds_##symbol {                                      \
        static inline kiln_definition_ *kiln_it_ __asm__(#symbol);                                 \
    };
#define KILN_USE_SYMBOL_(symbol) kiln_holds_##symbol<kiln_Void>::kiln_it_
#else
#define KILN_SYMBOL_(symbol, ...) extern "C" { __VA_ARGS__ inline kiln_definition_ *symbol; }
#define KILN_USE_SYMBOL_(symbol) symbol
#endif
#define KILN_DECLARE_(name, params)                                                                \
    extern "C++" {                                                                                 \
    KILN_SYMBOL_(kiln_local_##name, __attribute__((visibility("hidden"))))                         \
    KILN_SYMBOL_(kiln_declared_##name, )                                                           \
    extern __attribute__((weak, visibility("hidden"))) kiln_definition_ *kiln_near_##name          \
        __asm__("kiln_local_" #name);                                                              \
    extern kiln_definition_ *kiln_far_##name __asm__("kiln_declared_" #name);                      \
    typedef int kiln_prototype_##name(kiln_range KILN_EACH_(KILN_PARAM_, name, params));           \
    struct name##_as_a_kiln_kernel : kiln_caller_<kiln_prototype_##name> {                              \
        typedef kiln_prototype_##name kiln_prototype_;                                             \
        name##_as_a_kiln_kernel()                                                                       \
            : kiln_caller_{kiln_nearest_(nullptr, &kiln_near_##name, kiln_far_##name)} {}          \
        template <class kiln_Void> static void kiln_publish_(kiln_definition_ *kiln_own_) {        \
            KILN_USE_SYMBOL_(kiln_local_##name) = kiln_own_;                                       \
            auto &kiln_public_ = KILN_USE_SYMBOL_(kiln_declared_##name);                           \
            if (!kiln_public_) kiln_public_ = kiln_own_;                                           \
        }                                                                                          \
    };                                                                                             \
    }

/* The suffix lets a name have its namespace in front. Calling through a pointer keeps the compiler's
 * notes about this file out of the user's errors. */
#define KILN_FIND_(name) name##_as_a_kiln_kernel()
#define KILN_LAUNCH(queue, name, ...)                                                              \
    KILN_FIND_(name).kiln_launcher_(kiln_way_<decltype(queue)>())(                                 \
        KILN_FIND_(name).kiln_found_, queue, __VA_ARGS__)
#define KILN_GET(context, name, out) kiln_get_(context, KILN_FIND_(name).kiln_found_, out)

/* A use of name<T>::kiln_it_ has T::kiln_load_ called when the program loads, before ordinary
 * constructors. In a template gcc keeps only an object's priority, and Clang only a function's. */
#ifdef __clang__
#define KILN_STARTER_(name, priority)                                                              \
    template <class kiln_T> struct name {                                                          \
        __attribute__((constructor(priority))) static void kiln_it_() { kiln_T::kiln_load_(); }    \
    };
#else
#define KILN_STARTER_(name, priority)                                                              \
    template <class kiln_T> struct name {                                                          \
        name() { kiln_T::kiln_load_(); }                                                           \
        static name kiln_it_;                                                                      \
    };                                                                                             \
    template <class kiln_T>                                                                        \
    __attribute__((init_priority(priority))) name<kiln_T> name<kiln_T>::kiln_it_;
#endif
/* clang-format on */

extern "C++" {

/* An unqualified call finds the second only under `using namespace std`. */
char kiln_sees_std_(...);
namespace std {
int kiln_sees_std_(int);
}

/* How to launch on a queue of this type. <kiln/kiln.hpp> has one that throws. */
template <class kiln_Queue> struct kiln_way_ {
    static constexpr auto kiln_launch_ = kiln_call_over_;
};
template <class kiln_Queue> struct kiln_way_<kiln_Queue &> : kiln_way_<kiln_Queue> {};
template <class kiln_Queue> struct kiln_way_<kiln_Queue &&> : kiln_way_<kiln_Queue> {};
template <class kiln_Queue> struct kiln_way_<const kiln_Queue> : kiln_way_<kiln_Queue> {};

/* Braces would refuse the narrowing that a call allows, so C++ packs through a real call. */
template <class kiln_Prototype> struct kiln_caller_;
template <class... kiln_P> struct kiln_caller_<int(kiln_range, kiln_P...)> {
    kiln_definition_ *kiln_found_;

    template <class kiln_Way> static auto kiln_launcher_(kiln_Way) {
        return kiln_launch_<kiln_Way>;
    }

    template <class kiln_Way>
    static kiln_status kiln_launch_(kiln_definition_ *definition, kiln_queue *queue,
                                    const kiln_range &range, kiln_P... arguments) {
        unsigned char call[(1 + ... + (sizeof(kiln_P) + alignof(kiln_P)))];
        size_t end = 0;
        call[0] = 0; /* gcc warns of an array that is never set */
        [[maybe_unused]] auto add = [&](const void *from, size_t size, size_t alignment) {
            end = (end + alignment - 1) / alignment * alignment + size;
            __builtin_memcpy(call + end - size, from, size);
        };
        (add(&arguments, sizeof(kiln_P), alignof(kiln_P)), ...);
        return kiln_Way::kiln_launch_(queue, definition, &range, call);
    }
};

namespace {
template <class kiln_A, class kiln_B> constexpr bool kiln_is_ = false;
template <class kiln_A> constexpr bool kiln_is_<kiln_A, kiln_A> = true;

/* Whether a call with one float, or else with two, gives that type. */
template <class kiln_T, class kiln_Call>
constexpr auto kiln_gives_(kiln_Call call, int) -> decltype(void(call(1.F)), true) {
    return kiln_is_<decltype(call(1.F)), kiln_T>;
}
template <class kiln_T, class kiln_Call>
constexpr auto kiln_gives_(kiln_Call call, long) -> decltype(void(call(1.F, 1.F)), true) {
    return kiln_is_<decltype(call(1.F, 1.F)), kiln_T>;
}
template <class kiln_T> constexpr bool kiln_gives_(...) { return false; }

/* These take a pointer to the kernel's declaration, which is incomplete if there is none. */
template <class kiln_Own, class kiln_Declared,
          class kiln_Theirs = typename kiln_Declared::kiln_prototype_>
constexpr bool kiln_agrees_(kiln_Declared *) {
    return kiln_is_<kiln_Own, kiln_Theirs>;
}
template <class kiln_Own> constexpr bool kiln_agrees_(const void *) { return true; }
template <class kiln_Declared, class = typename kiln_Declared::kiln_prototype_>
void kiln_publish_(kiln_Declared *, kiln_definition_ *own) {
    kiln_Declared::template kiln_publish_<void>(own);
}
inline void kiln_publish_(const void *, kiln_definition_ *) {}

constexpr bool kiln_is_letter_(char c) {
    return c == '_' || c == '$' || (c & 0x80) || (c >= '0' && c <= '9') ||
           ((c | 32) >= 'a' && (c | 32) <= 'z');
}

/* Whether the word at `at` is in the list, where a space follows each. */
constexpr bool kiln_is_among_(const char *at, const char *words) {
    for (; *words; words++) {
        const char *own = at;
        while (*words != ' ' && *own == *words) own++, words++;
        if (*words == ' ' && !kiln_is_letter_(*own)) return true;
        while (*words != ' ') words++;
    }
    return false;
}

/* A parameter has a name if a word that is no keyword comes after its type. */
constexpr bool kiln_has_names_(const char *text) {
    bool has_type = false, has_name = !*text || kiln_is_among_(text, "void "), is_first = true;
    for (int depth = 0, angles = 0; *text; text++, is_first = false) {
        depth += (*text == '(') - (*text == ')');
        if (!depth)
            angles +=
                (*text == '<' && text[1] != '<' && text[-1] != '<') - (*text == '>' && angles);
        if (*text == ',' && !depth && !angles) {
            if (!has_name) return false;
            has_type = has_name = false;
        }
        if (angles || !kiln_is_letter_(*text) ||
            (!is_first && (kiln_is_letter_(text[-1]) || text[-1] == ':')) ||
            kiln_is_among_(text, "const volatile struct class enum union typename __restrict__ "))
            continue;
        has_name |= has_type && !kiln_is_among_(text, "char short int long double unsigned ");
        has_type = true;
    }
    return has_name;
}

template <class kiln_T> const char *kiln_name_of_() { return __PRETTY_FUNCTION__; }
template <char *kiln_at> const char *kiln_name_of_() { return __PRETTY_FUNCTION__; }

template <class kiln_T, class = void> constexpr size_t kiln_size_of_ = kiln_is_<kiln_T, void>;
template <class kiln_T>
constexpr size_t kiln_size_of_<kiln_T, decltype(void(sizeof(kiln_T)))> = sizeof(kiln_T);

template <class kiln_T> struct kiln_parts_ {
    typedef kiln_T kiln_plain_;
};
template <class kiln_T> struct kiln_parts_<const kiln_T> {
    typedef kiln_T kiln_plain_;
};
template <class kiln_T> struct kiln_inner_ {
    typedef kiln_T kiln_type_;
};
template <class kiln_T> struct kiln_inner_<kiln_T *> {
    typedef kiln_T kiln_type_;
};
template <class kiln_T> struct kiln_inner_<kiln_T &> {
    typedef kiln_T kiln_type_;
};
template <class kiln_T> struct kiln_inner_<kiln_T &&> {
    typedef kiln_T kiln_type_;
};
template <class kiln_T, size_t kiln_n> struct kiln_inner_<kiln_T[kiln_n]> {
    typedef kiln_T kiln_type_;
};
template <class kiln_T, class... kiln_P> struct kiln_inner_<kiln_T (*)(kiln_P...)> {
    typedef kiln_T kiln_type_;
};

template <class kiln_T, bool kiln_is_named> struct kiln_levels_ {
    typedef typename kiln_parts_<kiln_T>::kiln_plain_ kiln_plain_;
    typedef typename kiln_inner_<kiln_plain_>::kiln_type_ kiln_next_;
    static constexpr kiln_level_ kiln_make_() {
        kiln_level_ level = {kiln_size_of_<kiln_plain_>, nullptr, !kiln_is_<kiln_T, kiln_plain_>,
                             nullptr};
        if constexpr (!kiln_is_<kiln_next_, kiln_plain_>)
            level.inner = &kiln_levels_<kiln_next_, kiln_is_named>::kiln_it_;
        if constexpr (kiln_is_named) level.name = kiln_name_of_<kiln_plain_>;
        return level;
    }
    static constexpr kiln_level_ kiln_it_ = kiln_make_();
};

template <class kiln_T, class = void> constexpr bool kiln_is_container_ = false;
template <class kiln_T>
constexpr bool kiln_is_container_<kiln_T, decltype(void(((kiln_T *)0)->data()))> =
    !__is_trivially_copyable(kiln_T);

/* A kernel gets a copy of what a reference to const refers to. */
template <class kiln_T> struct kiln_passed_ {
    static_assert(!__is_polymorphic(kiln_T),
                  "a device cannot call the host's virtual functions; pass the object's data in a "
                  "plain struct");
    static_assert(
        !kiln_is_container_<kiln_T>,
        "a kernel cannot take a container; make the parameter a pointer, and pass a kiln::buffer");
    static constexpr size_t kiln_size_ = sizeof(kiln_T);
};
template <class kiln_T> struct kiln_passed_<kiln_T &> : kiln_passed_<kiln_T> {
    static_assert(kiln_is_<kiln_T, const kiln_T> || kiln_is_container_<kiln_T>,
                  "a kernel cannot change the host's variable through a reference; make the "
                  "parameter const, or pass a pointer to memory from KILN_ALLOC");
};
template <class kiln_T> struct kiln_passed_<kiln_T &&> : kiln_passed_<kiln_T &> {};

KILN_STARTER_(kiln_at_first_, 101)
KILN_STARTER_(kiln_then_, 102)

/* Lists a kernel. A function template has one for each of its instances. */
template <class kiln_K, class = typename kiln_K::kiln_prototype_> struct kiln_defined_;
template <class kiln_K, class... kiln_P> struct kiln_defined_<kiln_K, int(kiln_range, kiln_P...)> {
    static constexpr kiln_cpp_parameter_ kiln_types_[] = {
        {kiln_passed_<kiln_P>::kiln_size_, alignof(kiln_P),
         &kiln_levels_<kiln_P, kiln_K::kiln_local_ != 0>::kiln_it_}...,
        {}};
    static inline kiln_cpp_kernel_ kiln_it_;
    static inline kiln_field_ kiln_fields_[sizeof...(kiln_P) + 1];
    static inline char kiln_pieces_[kiln_K::kiln_length_];

    static kiln_definition_ *kiln_find_() {
        return (void)&kiln_at_first_<kiln_defined_>::kiln_it_, &kiln_it_.definition;
    }
    __attribute__((destructor)) static void kiln_unload_() { kiln_unlist_(kiln_find_()); }
    static void kiln_load_() {
        (void)&kiln_unload_;
        static_assert((sizeof(kiln_passed_<kiln_P>) && ...)); /* from here its errors are shorter */
        kiln_K::kiln_describe_(kiln_it_);
        kiln_it_.count = sizeof...(kiln_P);
        kiln_it_.parameters = kiln_types_;
        kiln_it_.fields = kiln_fields_;
        kiln_it_.pieces = kiln_pieces_;
        kiln_it_.main_file = __BASE_FILE__;
#if defined __clang__ && defined __GXX_RTTI
        if constexpr (kiln_K::kiln_local_ != 0)
            kiln_it_.mangled = typeid(void(kiln_K *, kiln_P...)).name();
#elif defined __clang__
        kiln_it_.mangled = "";
#endif
        kiln_list_cpp_(&kiln_it_);
    }
};

template <class kiln_K> kiln_definition_ *kiln_definition_of_(kiln_K *) {
    return kiln_defined_<kiln_K>::kiln_find_();
}

template <class kiln_K, class kiln_Names> struct kiln_constants_ {
    static void kiln_load_() {
        kiln_defined_<kiln_K>::kiln_find_()->constants = kiln_Names::kiln_list_();
    }
};
} /* namespace */
}

#endif
