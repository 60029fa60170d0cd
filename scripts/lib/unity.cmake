# Compiles a type support library as one file, as each message's own file spends nearly all its time on the same headers.
# The other generated libraries have names that would clash.
function(join_type_supports)
  foreach(kind c cpp fastrtps_c fastrtps_cpp)
    set_target_properties(${PROJECT_NAME}__rosidl_typesupport_${kind} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    # Each of the joined files declares what it uses of the others.
    target_compile_options(${PROJECT_NAME}__rosidl_typesupport_${kind} PRIVATE -Wno-redundant-decls)
  endforeach()
endfunction()

cmake_language(DEFER CALL join_type_supports)
