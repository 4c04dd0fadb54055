# The wheel is made from this build's library and workers, so only the extension is compiled again.
if(KILN_SANITIZE OR CMAKE_CROSSCOMPILING)
    kiln_skip_test(python "this machine's Python cannot load a sanitized or cross-built library")
    return()
endif()

find_package(Python3 3.11 COMPONENTS Interpreter Development.Module)
if(NOT KILN_TEST_PACKAGING)
    kiln_skip_test(python "the wheel is tested only with KILN_TEST_PACKAGING")
elseif(NOT Python3_FOUND)
    kiln_skip_test(python "Python 3.11 or its headers are missing; tools/setup python installs them")
else()
    kiln_add_script(python wheel.sh ${Python3_EXECUTABLE})
endif()

# This gives clang-tidy the extension's flags.
if(Python3_FOUND)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/native/*.c)
    add_library(python-extension OBJECT EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(python-extension PRIVATE Python3::Module)
endif()
