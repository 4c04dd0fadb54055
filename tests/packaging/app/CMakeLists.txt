# An application that ships as one binary. With KILN_URL it fetches Kiln, else it finds it.
cmake_minimum_required(VERSION 3.20)
project(app C)

if(KILN_URL)
    include(subproject.cmake)
else()
    find_package(Kiln 0.1 REQUIRED)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_subdirectory(physics)
add_executable(app main.c)
target_link_libraries(app PRIVATE physics Kiln::kiln)
target_include_directories(app PRIVATE include)
add_custom_command(OUTPUT generated.cu COMMAND ${CMAKE_COMMAND} -E copy
                   ${PROJECT_SOURCE_DIR}/kernels/generated.in generated.cu)
kiln_embed_kernels(app FILES kernels/fill.cu ${PROJECT_BINARY_DIR}/generated.cu)
kiln_embed_kernels(app PARTS kernels/choose.cu models/second.h INCLUDE_DIRS models)
if(DEVICES)
    enable_testing()
    kiln_build_kernels(app DEVICES ${DEVICES} ${HOW})
endif()
install(TARGETS app)
