# Clang cannot see that assert_ok(a || b) does not return if a fails.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-sometimes-uninitialized>)

include(support/Tests.cmake)

# These two define functions that the other folders use.
add_subdirectory(host)
add_subdirectory(dialect)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_ITEM folders host dialect amd)
# The last one runs the others' programs.
foreach(folder IN LISTS folders ITEMS amd)
    add_subdirectory(${folder})
endforeach()
