# Serves both colcon and pip. Under pip (SKBUILD) it only generates the interfaces.
cmake_minimum_required(VERSION 3.20)
project(visual_memory_ros)

if(SKBUILD)
  # ROS comes from wheels, whose prefix is pip's build environment.
  set(Python3_EXECUTABLE ${PYTHON_EXECUTABLE})
  execute_process(
    COMMAND ${PYTHON_EXECUTABLE} -c "from importlib.metadata import files; \
print(next(f for f in files('ros-ament-cmake') if f.name == 'package.xml').locate().resolve().parents[2])"
    OUTPUT_VARIABLE ros_prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_PREFIX_PATH ${ros_prefix})
  set(ENV{AMENT_PREFIX_PATH} ${ros_prefix})
  set(PYTHON_INSTALL_DIR src)
endif()

set(interface_dependencies builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ament_cmake rosidl_default_generators action_msgs service_msgs ${interface_dependencies})
  find_package(${package} REQUIRED)
endforeach()

# ROS's wheels name include folders of the machine that built them.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${imported})
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  foreach(folder ${folders})
    if(NOT EXISTS ${folder})
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
    endif()
  endforeach()
endforeach()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${interface_dependencies})
ament_export_dependencies(rosidl_default_runtime)

if(SKBUILD)
  # CMake refuses to export NumPy's folder when that is inside the checkout, in .venv.
  set_target_properties(${PROJECT_NAME}__rosidl_generator_py
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

  # The C++ of each interface parses the same headers, so it is compiled in one piece. The
  # introspection, which Python never runs, has templates that forbid that.
  set(support ${PROJECT_NAME}__rosidl_typesupport)
  set_target_properties(${support}_c ${support}_cpp ${support}_fastrtps_c ${support}_fastrtps_cpp
    PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_precompile_headers(${support}_introspection_cpp
    PRIVATE <algorithm> <memory> <string> <vector>)
  target_compile_options(${support}_introspection_cpp PRIVATE -O0)
else()
  # After the generator, whose empty __init__.py would otherwise replace ours.
  install(DIRECTORY src/${PROJECT_NAME} DESTINATION ${PYTHON_INSTALL_DIR}
    PATTERN "__pycache__" EXCLUDE PATTERN "*.pyc" EXCLUDE)
  install(DIRECTORY config DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
  install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

  # ament_cmake runs no entry points, so the executables are written here.
  function(install_executable name module)
    set(script ${PROJECT_BINARY_DIR}/executables/${name})
    file(GENERATE OUTPUT ${script}
      CONTENT "#!/usr/bin/env python3\nfrom ${PROJECT_NAME}.${module} import main\n\nmain()\n"
      FILE_PERMISSIONS
        OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    foreach(destination lib/${PROJECT_NAME} ${ARGN})
      install(PROGRAMS ${script} DESTINATION ${destination})
    endforeach()
  endfunction()

  install_executable(visual-memory cli.main bin)
  set_property(DIRECTORY APPEND
    PROPERTY CMAKE_CONFIGURE_DEPENDS src/${PROJECT_NAME}/bringup/table.py)
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -Bc
      "from ${PROJECT_NAME}.bringup.table import NODES; print(*NODES, sep=';', end='')"
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src
    OUTPUT_VARIABLE nodes COMMAND_ERROR_IS_FATAL ANY)
  foreach(node ${nodes} single_process)
    install_executable(${node} nodes.${node})
  endforeach()
endif()

ament_package()
