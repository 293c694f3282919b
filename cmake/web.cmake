# Joins web/ into one page, and embeds that as html_template. This file is also the script that joins it.
if(CMAKE_SCRIPT_MODE_FILE)
  function(join pattern result)
    file(GLOB paths ${WEB}/${pattern})
    foreach(path ${paths})
      file(READ ${path} text)
      string(APPEND joined "${text}")
    endforeach()
    set(${result} "${joined}" PARENT_SCOPE)
  endfunction()

  join(style/*.css style)
  # The modules come to share one scope. So their top-level names must differ, and only main() may start any work.
  join(src/*.js script)
  string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
  string(REPLACE "\nexport " "\n" script "${script}")
  file(READ ${WEB}/page.html page)
  string(REPLACE "@STYLE@" "${style}" page "${page}")
  string(REPLACE "@SCRIPT@" "${script}" page "${page}")
  file(WRITE ${OUTPUT} "${page}")
  return()
endif()

set(web ${PROJECT_SOURCE_DIR}/web)
set(page ${CMAKE_CURRENT_BINARY_DIR}/embedded/page.html)
file(GLOB web_sources CONFIGURE_DEPENDS ${web}/src/*.js ${web}/style/*.css)
add_custom_command(OUTPUT ${page}
                   COMMAND ${CMAKE_COMMAND} -DWEB=${web} -DOUTPUT=${page} -P ${CMAKE_CURRENT_LIST_FILE}
                   DEPENDS ${web}/page.html ${web_sources} ${CMAKE_CURRENT_LIST_FILE})
hotasm_embed(${page} html_template)
