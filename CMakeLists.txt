cmake_minimum_required(VERSION 3.19)
project(gamma_ros)

option(GAMMA_INTERFACES_ONLY "Build the messages and actions, and leave the programs to a plain cargo" OFF)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)
ament_export_dependencies(rosidl_default_runtime)
ament_package()

if(NOT GAMMA_INTERFACES_ONLY)
  install(DIRECTORY config launch params rqt DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
  # r2r reads interfaces from an installed prefix, so cargo must be the last install step.
  install(CODE "execute_process(
    COMMAND bash \"${PROJECT_SOURCE_DIR}/scripts/lib/colcon_install.sh\" \"${CMAKE_INSTALL_PREFIX}\" \"${PROJECT_BINARY_DIR}\"
    COMMAND_ERROR_IS_FATAL ANY)")
endif()
