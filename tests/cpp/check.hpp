/* Each check that fails prints its line, and makes the program's status 1. */
#pragma once

#include <cstdio>
#include <cstring>
#include <kiln/kiln.hpp>

inline int failures;

#define CHECK(...)                                                                                 \
    ((__VA_ARGS__)                                                                                 \
         ? 0                                                                                       \
         : std::printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__) + failures++)

/* Whether the function throws this type of error, with a message that has the text. */
template <class Error, class Function> bool throws(const char *text, Function function) {
    try {
        function();
    } catch (const Error &error) {
        if (std::strstr(error.what(), text)) return true;
        std::puts(error.what());
    }
    return false;
}
