# CPack runs this on the installed tree, just before it packs that.
cmake_minimum_required(VERSION 3.25)

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Copies what the programs load into `prefix`/lib/quantlens, where app/Bundle.cpp looks for it, and
# sets `variable` to the files' original paths.
function(bundle prefix variable)
  set(folder ${prefix}/lib/quantlens)
  file(GLOB programs ${prefix}/bin/*)
  set(plugins
      iconengines/libqsvgicon.so
      imageformats/libqgif.so imageformats/libqjpeg.so imageformats/libqsvg.so
      imageformats/libqtiff.so imageformats/libqwebp.so
      platforminputcontexts/libcomposeplatforminputcontextplugin.so
      platforms/libqoffscreen.so platforms/libqwayland-generic.so platforms/libqxcb.so
      wayland-decoration-client/libbradient.so wayland-shell-integration/libxdg-shell.so)
  list(TRANSFORM plugins PREPEND ${CPACK_QUANTLENS_QT_PLUGINS}/ OUTPUT_VARIABLE plugin_files)
  # The C and C++ runtimes must be the system's own.
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} MODULES ${plugin_files}
       RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|resolv|rt|gcc_s|stdc\\+\\+)\\.so")
  file(GLOB fonts /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
                  /usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf
                  /usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf
                  /usr/share/fonts/truetype/dejavu/DejaVuSansMono-Bold.ttf)

  file(COPY ${fonts} DESTINATION ${folder}/fonts)
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/fonts.conf DESTINATION ${folder})
  foreach(plugin IN LISTS plugins)
    cmake_path(GET plugin PARENT_PATH kind)
    file(COPY ${CPACK_QUANTLENS_QT_PLUGINS}/${plugin} DESTINATION ${folder}/plugins/${kind})
    run(patchelf --set-rpath $ORIGIN/../.. ${folder}/plugins/${plugin})
  endforeach()
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${folder}/${name})
    run(patchelf --set-rpath $ORIGIN ${folder}/${name})
  endforeach()
  foreach(program IN LISTS programs)
    run(patchelf --set-rpath $ORIGIN/../lib/quantlens ${program})
  endforeach()
  set(${variable} ${libraries} ${plugin_files} ${fonts} PARENT_SCOPE)
endfunction()

if(CPACK_GENERATOR STREQUAL DEB)
  set(prefix ${CPACK_TEMPORARY_DIRECTORY}/usr)
  file(GLOB man_pages ${prefix}/share/man/man1/*.1)
  run(gzip --best --no-name ${man_pages})
else()
  set(prefix ${CPACK_TEMPORARY_DIRECTORY})
  bundle(${prefix} bundled)
endif()
run(${CMAKE_CURRENT_LIST_DIR}/licences.sh ${prefix}/share/doc/quantlens/third-party ${bundled})
