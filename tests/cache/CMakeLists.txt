# The cache as a job uses it: real processes, files and compilers.

add_executable(cache-application application.c)
target_link_libraries(cache-application PRIVATE kiln)
add_library(cache-library MODULE library.c)
target_link_libraries(cache-library PRIVATE kiln)

kiln_add_script(cache-command build.sh $<TARGET_FILE:cache-library>)
kiln_add_script(tiers.cpu tiers.sh cpu)
kiln_add_script(tiers.cuda tiers.sh cuda)
