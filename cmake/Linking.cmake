include(CheckLinkerFlag)

# Adds those of the flags that the linker takes.
function(tufa_link_with_known_flags target)
  foreach(flag ${ARGN})
    string(MAKE_C_IDENTIFIER "TUFA_LINKS_WITH_${flag}" is_known)
    check_linker_flag(CXX ${flag} ${is_known})
    if(${is_known})
      target_link_options(${target} PRIVATE ${flag})
    endif()
  endforeach()
endfunction()

# Makes a program or a shared library need only the C library, as far as the linker can. It then holds its own C++
# library and hides it, so a host may be built with an older compiler.
function(tufa_link_self_contained target)
  if(NOT TUFA_SANITIZE)
    tufa_link_with_known_flags(${target} -static-libstdc++ LINKER:--strip-debug LINKER:--exclude-libs,ALL ${ARGN})
  endif()
endfunction()

# conda's compiler writes its own folder into everything that it links. `file` is relative to the prefix, or absolute.
function(tufa_remove_rpath file)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    install(CODE "cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${file}\" OUTPUT_VARIABLE installed)
                  file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${installed}\")")
  endif()
endfunction()
