# kiln_write_fortran_module(OUTPUT)
# Expands kiln.f90.in, since Fortran has no templates. The lines between `#each A, B: 1, 2 | 3, 4`
# and `#end` are written once for each row, with <A> and <B> replaced.
function(kiln_write_fortran_module output)
    set(template ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kiln.f90.in)
    set(headers ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../include/kiln)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
                 ${template} ${headers}/status.h ${headers}/memory.h)

    _kiln_enumerators(statuses ${headers}/status.h "^    X\\((KILN_[A-Z_]+)\\)")
    _kiln_enumerators(memory_kinds ${headers}/memory.h "^    (KILN_MEMORY_[A-Z]+),")
    set(item_types
           "int8, integer(c_int8_t)" "int16, integer(c_int16_t)" "int32, integer(c_int32_t)"
           "int64, integer(c_int64_t)" "real32, real(c_float)" "real64, real(c_double)"
           "complex32, complex(c_float_complex)" "complex64, complex(c_double_complex)"
           "bool, logical(c_bool)")
    set(arrays "")
    set(axes :)
    foreach(rank RANGE 1 15)
        list(TRANSFORM item_types APPEND ", ${rank}, ${axes}" OUTPUT_VARIABLE rows)
        list(APPEND arrays ${rows})
        string(APPEND axes ,:)
    endforeach()
    list(JOIN arrays " | " arrays)
    list(JOIN item_types " | " item_types)
    set(arguments a1)
    foreach(i RANGE 2 32)
        string(APPEND arguments ", a${i}")
    endforeach()
    string(REGEX REPLACE " (a1|a17)," " &\n        \\1," arguments " ${arguments}")
    string(STRIP "${arguments}" arguments)

    file(READ ${template} text)
    string(REGEX REPLACE "( +)@outcome@"
           "\\1integer(c_int), intent(out), optional :: stat
\\1type(*), intent(inout), optional :: errmsg(..)" text "${text}")
    string(CONFIGURE "${text}" text @ONLY)
    while(text MATCHES "#each ([^:]*): ([^\n]*)\n([^#]*)#end\n")
        set(whole "${CMAKE_MATCH_0}")
        _kiln_repeat(copies "${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}" "${CMAKE_MATCH_3}")
        string(REPLACE "${whole}" "${copies}" text "${text}")
    endwhile()
    file(CONFIGURE OUTPUT ${output} CONTENT "${text}" @ONLY)
endfunction()

function(_kiln_enumerators result header pattern)
    file(READ ${header} text)
    string(REPLACE "^" "\n" pattern "${pattern}")
    string(REGEX MATCHALL "${pattern}" names "${text}")
    list(TRANSFORM names REPLACE "${pattern}" "\\1")
    list(JOIN names ", &\n      " names)
    set(${result} "${names}" PARENT_SCOPE)
endfunction()

function(_kiln_repeat result names rows body)
    string(REPLACE ", " ";" names "${names}")
    string(REPLACE " | " ";" rows "${rows}")
    set(all "")
    foreach(row IN LISTS rows)
        string(REPLACE ", " ";" values "${row}")
        set(copy "${body}")
        foreach(name value IN ZIP_LISTS names values)
            string(REPLACE "<${name}>" "${value}" copy "${copy}")
        endforeach()
        string(APPEND all "${copy}")
    endforeach()
    set(${result} "${all}" PARENT_SCOPE)
endfunction()
