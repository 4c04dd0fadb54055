# The script behind kiln_embed().

set(text "#include <kiln/kiln.h>\n\nconst kiln_header ${SYMBOL}[] = {\n")
foreach(path IN LISTS FILES)
    file(RELATIVE_PATH name ${BASE} ${path})
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    string(APPEND text "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}    {NULL, NULL},\n};\n")
