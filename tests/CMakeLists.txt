include(support/Tests.cmake)
