# What an installation has besides the programs. It keeps the checkout's layout, so that the pages' links work.
set(documents share/doc/hotasm)
install(FILES README.md CONTRIBUTING.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents} PATTERN target EXCLUDE PATTERN *.hotasm* EXCLUDE)

# For scripts/package.sh, which owes their licences to whoever gets the program.
set(archives "")
get_target_property(linked hotasm_core LINK_LIBRARIES)
foreach(library ${linked})
  if(library MATCHES "\\.a$")
    string(APPEND archives "${library}\n")
  endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/static-libraries.txt "${archives}")
